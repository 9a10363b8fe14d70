# Arm Neoverse, by the architecture's common events. The throughputs differ from core to core, and are left out.
cacheline size: 64 B
memory hierarchy:
  - level: L1
    performance counter metrics:
      loads: MEM_ACCESS_RD:PMC[0-3]
      stores: MEM_ACCESS_WR:PMC[0-3]
      misses: L1D_CACHE_REFILL:PMC[0-3]
      evicts: L1D_CACHE_WB:PMC[0-3]
  - level: L2
    performance counter metrics:
      loads: L1D_CACHE_REFILL:PMC[0-3]
      stores: L1D_CACHE_WB:PMC[0-3]
      misses: L2D_CACHE_REFILL:PMC[0-3]
      evicts: L2D_CACHE_WB:PMC[0-3]
  - level: L3
  - level: MEM
