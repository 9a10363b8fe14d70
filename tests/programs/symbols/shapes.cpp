// Built in many ways and never run. A test finds each marked line again from the addresses of the code.
extern "C" void touch(double*);

namespace geometry {

template <class Number>
struct Box {
  [[gnu::always_inline]] void grow(double* data) const {
    touch(data + 1);  // in grow
    touch(data + 2);
  }
};

[[gnu::always_inline]] inline void grow_twice(double* data) {
  Box<int>{}.grow(data);  // calls grow
  touch(data + 3);
}

void inlines(double* data) {
  grow_twice(data);  // calls grow_twice
  touch(data);
}

template <class Body>
[[gnu::noinline]] void repeat(int count, Body body) {
  for (int index = 0; index < count; ++index) body(index);  // calls the lambda
}

void has_lambda(double* data, int count) {
  repeat(count, [data](int index) {
    touch(data + index);  // in the lambda
    touch(data);
  });
}

void has_parallel_loop(double* data, int count) {
#pragma omp parallel for
  for (int index = 0; index < count; ++index) {
    touch(data + index);  // in the parallel loop
  }
}

}  // namespace geometry

extern "C" {

[[gnu::noinline, gnu::used]] static void only_in_symtab(double* data) {
  touch(data + 4);  // in only_in_symtab
  touch(data + 5);
}

void __internal_name(double* data) {
  only_in_symtab(data);
  touch(data);
}
[[gnu::weak, gnu::alias("__internal_name")]] void the_public_name_of_it(double* data);

void dgemm_() {}
}
