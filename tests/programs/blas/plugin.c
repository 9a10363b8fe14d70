// A plugin linked against one toy BLAS. plugin_run(k) makes k ddot_ calls and returns
// that BLAS's OFFSET. plugin_tail makes 1, as a tail call when optimised, so that
// ddot_'s return address lies in the plugin's caller. With -DCONSTRUCTOR the constructor
// makes 2 calls and hands plugin_run to the host's register_plugin.
double ddot_(const INTEGER*, const double*, const INTEGER*, const double*, const INTEGER*);
static const double x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static const INTEGER n = 8, one = 1;

int plugin_run(int calls) {
  double r = 0;
  while (calls--) r = ddot_(&n, x, &one, x, &one);
  return (int)(r - 204.0);
}

double plugin_tail(void) { return ddot_(&n, x, &one, x, &one); }

#ifdef CONSTRUCTOR
void register_plugin(int (*)(int));
__attribute__((constructor)) static void start(void) {
  plugin_run(2);
  register_plugin(plugin_run);
}

#endif
