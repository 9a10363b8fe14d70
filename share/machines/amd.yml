# AMD Zen, whose cores count the lines that come in, but not those that are written back.
cacheline size: 64 B
memory hierarchy:
  - level: L1
    performance counter metrics:
      loads: LS_DISPATCH_LOADS:PMC[0-3]
      stores: LS_DISPATCH_STORES:PMC[0-3]
      misses: REQUESTS_TO_L2_GRP1_ALL_NO_PF:PMC[0-3]
      evicts: ~
  - level: L2
    upstream throughput: [32 B/cy]
    performance counter metrics:
      loads: REQUESTS_TO_L2_GRP1_ALL_NO_PF:PMC[0-3]
      stores: ~
      misses: L2_CACHE_MISS_AFTER_L1_MISS:PMC[0-3] + L2_PF_HIT_IN_L3:PMC[0-3] + L2_PF_MISS_IN_L3:PMC[0-3]
      evicts: ~
  - level: L3
    upstream throughput: [32 B/cy]
    performance counter metrics:
      loads: L2_CACHE_MISS_AFTER_L1_MISS:PMC[0-3] + L2_PF_HIT_IN_L3:PMC[0-3] + L2_PF_MISS_IN_L3:PMC[0-3]
      stores: ~
      misses: ~
      evicts: ~
  - level: MEM
