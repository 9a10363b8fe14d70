# A computer that does not exist, in kerncraft's current format. It has the clock, throughputs and best bandwidths of
# a Xeon E5-2690 v2, for which kc-pheno's results are published.
kerncraft version: 0.8.11.dev0
model name: Imaginary Xeon
clock: 3.00 GHz
sockets: 2
cores per NUMA domain: 2
compiler: !!omap
  - gcc: -O3
overlapping model:
  performance counter metric: Max(PORT_0:PMC[0-3], PORT_1:PMC[0-3],
    PORT_4:PMC[0-3], PORT_5:PMC[0-3])
non-overlapping model:
  performance counter metric: T_nOL + T_L1L2 + T_L2L3 + T_L3MEM
cacheline size: 64 B
memory hierarchy:
- level: L1
  upstream throughput: [architecture code analyzer, [2D, 3D]]
  performance counter metrics:
    loads: LOADS:PMC[0-3]
    stores: STORES:PMC[0-3]
    misses: L1_IN:PMC[0-3]
    evicts: L1_OUT:PMC[0-3]
- level: L2
  upstream throughput: [32 B/cy, half-duplex]
  performance counter metrics:
    loads: L1_IN:PMC[0-3]
    stores: L1_OUT:PMC[0-3]
    misses: L2_IN:PMC[0-3]
    evicts: L2_OUT:PMC[0-3]
- level: L3
  upstream throughput: [32 B/cy, half-duplex]
  performance counter metrics:
    loads: L2_IN:PMC[0-3]
    stores: L2_OUT:PMC[0-3]
    misses: (READS:MBOX0C[01] + READS:MBOX1C[01] + READS:MBOX2C[01])
    evicts: (WRITES:MBOX0C[01] + WRITES:MBOX1C[01] + WRITES:MBOX2C[01])
- level: MEM
  cores per group: 10
  size per group:
benchmarks:
  kernels:
    copy:
      read streams: {bytes: 8.00 B, streams: 1}
      read+write streams: {bytes: 0.00 B, streams: 0}
      write streams: {bytes: 8.00 B, streams: 1}
    daxpy:
      read streams: {bytes: 16.00 B, streams: 2}
      read+write streams: {bytes: 8.00 B, streams: 1}
      write streams: {bytes: 8.00 B, streams: 1}
    load:
      read streams: {bytes: 8.00 B, streams: 1}
      read+write streams: {bytes: 0.00 B, streams: 0}
      write streams: {bytes: 0.00 B, streams: 0}
    triad:
      read streams: {bytes: 24.00 B, streams: 3}
      read+write streams: {bytes: 0.00 B, streams: 0}
      write streams: {bytes: 8.00 B, streams: 1}
    update:
      read streams: {bytes: 8.00 B, streams: 1}
      read+write streams: {bytes: 8.00 B, streams: 1}
      write streams: {bytes: 8.00 B, streams: 1}
  measurements:
    MEM:
      1:
        # The third figure is beyond the NUMA domain.
        results:
          copy: [9.00 GB/s, 31.50 GB/s, 99 GB/s]
          daxpy: [9.00 GB/s, 44.00 GB/s, 99 GB/s]
          load: [56.43 GB/s, 50.00 GB/s, 99 GB/s]
          triad: [9.00 GB/s, 38.56 GB/s, 99 GB/s]
          update: [9.00 GB/s, 42.96 GB/s, 99 GB/s]
