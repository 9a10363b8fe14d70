# Intel Ice Lake SP. It documents no event for lines written back from L1.
cacheline size: 64 B
memory hierarchy:
  - level: L1
    performance counter metrics:
      loads: MEM_INST_RETIRED_ALL_LOADS:PMC[0-3]
      stores: MEM_INST_RETIRED_ALL_STORES:PMC[0-3]
      misses: L1D_REPLACEMENT:PMC[0-3]
      evicts: ~
  - level: L2
    upstream throughput: [64 B/cy]
    performance counter metrics:
      loads: L1D_REPLACEMENT:PMC[0-3]
      stores: ~
      misses: L2_LINES_IN_ALL:PMC[0-3]
      evicts: L2_TRANS_L2_WB:PMC[0-3]
  - level: L3
    upstream throughput: [16 B/cy]
    performance counter metrics:
      loads: L2_LINES_IN_ALL:PMC[0-3]
      stores: L2_TRANS_L2_WB:PMC[0-3]
      misses: CAS_COUNT_RD:MBOX0C[01] + CAS_COUNT_RD:MBOX1C[01] + CAS_COUNT_RD:MBOX2C[01] + CAS_COUNT_RD:MBOX3C[01]
        + CAS_COUNT_RD:MBOX4C[01] + CAS_COUNT_RD:MBOX5C[01] + CAS_COUNT_RD:MBOX6C[01] + CAS_COUNT_RD:MBOX7C[01]
      evicts: CAS_COUNT_WR:MBOX0C[01] + CAS_COUNT_WR:MBOX1C[01] + CAS_COUNT_WR:MBOX2C[01] + CAS_COUNT_WR:MBOX3C[01]
        + CAS_COUNT_WR:MBOX4C[01] + CAS_COUNT_WR:MBOX5C[01] + CAS_COUNT_WR:MBOX6C[01] + CAS_COUNT_WR:MBOX7C[01]
  - level: MEM
