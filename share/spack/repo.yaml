repo:
  namespace: perfint
