// Sums over a run's call paths. `times` holds `self` and `blocked`, in seconds, for each step of the paths.

export const kindNames = {
  own: "Own code",
  library: "Libraries",
  mpi: "MPI",
  blas: "BLAS and LAPACK",
  waiting: "Sleep, I/O, waiting",
  unknown: "Not sampled",
};

export function functionAt(paths, step) {
  const [name, library, kind, inlined] = paths.functions[paths.function[step]];
  return { name, library, kind, inlined, label: inlined ? `${name} [inlined]` : name };
}

/** "mpi" or "blas" for each step at or beneath such a routine. */
function routineKinds(paths) {
  const kinds = [];
  for (const [step, parent] of paths.parent.entries()) {
    const kind = paths.functions[paths.function[step]][2];
    kinds.push(kinds[parent] ?? (kind === "mpi" || kind === "blas" ? kind : undefined));
  }
  return kinds;
}

export function timeByKind(paths, times) {
  const totals = { own: 0, mpi: 0, blas: 0, waiting: 0, unknown: 0 };
  for (const [step, routine] of routineKinds(paths).entries()) {
    const isUnsampled = paths.functions[paths.function[step]][0] === "[not sampled]";
    totals[routine ?? "waiting"] += times.blocked[step];
    totals[routine ?? (isUnsampled ? "unknown" : "own")] += times.self[step] - times.blocked[step];
  }
  return totals;
}

/** For each value of `keyOf(step)`: a step that has it, and its self, total and MPI time. Recursion counts once. */
export function timesBy(paths, times, keyOf) {
  const total = Float64Array.from(times.self);
  const mpi = Float64Array.from(routineKinds(paths), (kind, step) => (kind === "mpi" ? times.self[step] : 0));
  for (let step = total.length - 1; step >= 0; step -= 1) {
    if (paths.parent[step] < 0) continue;
    total[paths.parent[step]] += total[step];
    mpi[paths.parent[step]] += mpi[step];
  }
  const sums = new Map();
  const sumAt = [];
  for (const [step, parent] of paths.parent.entries()) {
    if (total[step] <= 0) continue;
    const key = keyOf(step);
    if (!sums.has(key)) sums.set(key, { step, self: 0, total: 0, mpi: 0 });
    sumAt[step] = sums.get(key);
    sumAt[step].self += times.self[step];
    let above = parent;
    while (above >= 0 && sumAt[above] !== sumAt[step]) above = paths.parent[above];
    if (above >= 0) continue;
    sumAt[step].total += total[step];
    sumAt[step].mpi += mpi[step];
  }
  return sums;
}

const startupNames = new Set(["_start", "__libc_start_main", "__libc_start_call_main"]);

function frameOf(parent, identity) {
  const depth = parent ? parent.depth + 1 : 0;
  return { ...identity, parent, depth, callees: new Map(), total: 0, self: 0, blocked: 0 };
}

/** The paths merged by function: from the callers down or, if `bottomUp`, from where the time was spent. */
export function frameTree(paths, times, bottomUp = false) {
  const root = frameOf(null, { name: "all", label: "all", kind: "unknown" });
  const identities = [];
  const into = (frame, step) => {
    identities[paths.function[step]] ??= functionAt(paths, step);
    const identity = identities[paths.function[step]];
    if (startupNames.has(identity.name) && !(times.self[step] > 0)) return frame;
    if (!frame.callees.has(identity.label)) frame.callees.set(identity.label, frameOf(frame, identity));
    return frame.callees.get(identity.label);
  };
  const frames = [];
  const topDown = (step) => {
    if (step >= 0) frames[step] ??= into(topDown(paths.parent[step]), step);
    return frames[step] ?? root;
  };
  for (const step of paths.parent.keys()) {
    if (times.self[step] <= 0) continue;
    const spender = bottomUp ? into(root, step) : topDown(step);
    spender.self += times.self[step];
    spender.blocked += times.blocked[step];
    let frame = spender;
    for (let above = paths.parent[step]; bottomUp && above >= 0; above = paths.parent[above])
      frame = into(frame, above);
    for (; frame; frame = frame.parent) frame.total += times.self[step];
  }
  return root;
}
