# The experiments of `snakemake benchmarks`, in the form of ../config.yaml.
experiments:
  truths:
    function: "benchmarks.accuracy:truths"
    runs: 1
    per_shard: 1
    uses: [laws, development, applied, field, process, held_out]
    settings: {suites: &all [development, applied, field, process, held_out]}
  # The peers are slow, so a change to one suite does not rerun the others.
  peers_small: &peers_small
    function: "benchmarks.peer_accuracy:estimates"
    runs: 30
    per_shard: 5
    uses: [laws, development, peers]
    settings: {suites: [development], sizes: [300]}
  peers_large: &peers_large
    function: "benchmarks.peer_accuracy:estimates"
    runs: 16
    per_shard: 2
    uses: [laws, development, peers]
    settings: {suites: [development], sizes: [2000]}
  peers_small_applied:
    {<<: *peers_small, uses: [laws, applied, peers], settings: {suites: [applied], sizes: [300]}}
  peers_large_applied:
    {<<: *peers_large, uses: [laws, applied, peers], settings: {suites: [applied], sizes: [2000]}}
  peers_small_field:
    {<<: *peers_small, uses: [laws, field, peers], settings: {suites: [field], sizes: [300]}}
  peers_large_field:
    {<<: *peers_large, uses: [laws, field, peers], settings: {suites: [field], sizes: [2000]}}
  peers_small_process:
    {<<: *peers_small, uses: [laws, process, peers], settings: {suites: [process], sizes: [300]}}
  peers_large_process:
    {<<: *peers_large, uses: [laws, process, peers], settings: {suites: [process], sizes: [2000]}}
  peers_small_held_out:
    {<<: *peers_small, uses: [laws, held_out, peers], settings: {suites: [held_out], sizes: [300]}}
  peers_large_held_out:
    {<<: *peers_large, uses: [laws, held_out, peers], settings: {suites: [held_out], sizes: [2000]}}
  ours_small:
    {function: "benchmarks.accuracy:estimates", runs: 30, per_shard: 5, uses: [laws, development, applied, field, process, held_out, divergences], settings: {suites: *all, sizes: [300]}}
  ours_large:
    {function: "benchmarks.accuracy:estimates", runs: 16, per_shard: 2, uses: [laws, development, applied, field, process, held_out, divergences], settings: {suites: *all, sizes: [2000]}}
  other_divergences:
    function: "benchmarks.accuracy:other_divergences"
    runs: 6
    per_shard: 1
    uses: [laws, development, applied, field, process, held_out, divergences]
    settings: {suites: *all, sizes: [1000]}
  power:
    function: "benchmarks.accuracy:tests"
    runs: 40
    per_shard: 10
    uses: [laws, development, applied, field, process, held_out, peers, divergences]
    settings: {suites: *all, sizes: [50]}
  information:
    function: "benchmarks.information:estimates"
    runs: 8
    per_shard: 4
    uses: [laws, peers, divergences]
    settings: {sizes: [300, 2000]}
  speed_targets:
    {function: "benchmarks.speed:targets", runs: 1, per_shard: 1, timed: true, uses: [peers, divergences, pca]}
  speed_scaling:
    {function: "benchmarks.scaling:curves", runs: 1, per_shard: 1, timed: true, uses: [peers, divergences]}

code:
  laws: [experiments/datasets.py, experiments/benchmarks/laws.py, experiments/benchmarks/suites.py]
  development: [experiments/benchmarks/development_tasks.py]
  applied: [experiments/benchmarks/applied_tasks.py]
  field: [experiments/benchmarks/field_tasks.py]
  process: [experiments/benchmarks/process_tasks.py]
  held_out: [experiments/benchmarks/held_out_tasks.py]
  peers: [experiments/benchmarks/peers.py]

pages:
  accuracy:
    [truths, peers_small, peers_large, peers_small_applied, peers_large_applied, peers_small_field,
     peers_large_field, peers_small_process, peers_large_process, peers_small_held_out,
     peers_large_held_out, ours_small, ours_large, other_divergences, power, information]
  speed: [speed_targets, speed_scaling]
images:
  accuracy: [accuracy]
  speed: [scaling]
