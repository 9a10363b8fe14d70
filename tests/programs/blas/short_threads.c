// Calls: ddot_ 1001, each on a thread of its own; the first before main, in early_caller.c.
void call_from_new_thread(void);

int main(void) {
  for (int thread = 0; thread < 1000; thread++) call_from_new_thread();
  return 0;
}
