# The experiments of `snakemake benchmarks`, in the form of ../config.yaml.
experiments:
  truths:
    function: "benchmarks.accuracy:truths"
    runs: 1
    per_shard: 1
    uses: [tasks]
    settings: {suites: &both [development, held_out]}
  peers_small:
    function: "benchmarks.peer_accuracy:estimates"
    runs: 30
    per_shard: 5
    uses: [tasks, peers]
    settings: &small {suites: *both, sizes: [300]}
  peers_large:
    function: "benchmarks.peer_accuracy:estimates"
    runs: 16
    per_shard: 2
    uses: [tasks, peers]
    settings: &large {suites: *both, sizes: [2000]}
  ours_small:
    {function: "benchmarks.accuracy:estimates", runs: 30, per_shard: 15, uses: [tasks, divergences], settings: *small}
  ours_large:
    {function: "benchmarks.accuracy:estimates", runs: 16, per_shard: 8, uses: [tasks, divergences], settings: *large}
  other_divergences:
    function: "benchmarks.accuracy:other_divergences"
    runs: 8
    per_shard: 4
    uses: [tasks, divergences]
    settings: {suites: *both, sizes: [1000]}
  power:
    function: "benchmarks.accuracy:tests"
    runs: 60
    per_shard: 30
    uses: [tasks, peers, divergences]
    settings: {suites: *both, sizes: [50]}
  information:
    function: "benchmarks.information:estimates"
    runs: 8
    per_shard: 4
    uses: [tasks, peers, divergences]
    settings: {sizes: [300, 2000]}
  speed_targets:
    {function: "benchmarks.speed:targets", runs: 1, per_shard: 1, timed: true, uses: [peers, divergences, pca]}
  speed_scaling:
    {function: "benchmarks.scaling:curves", runs: 1, per_shard: 1, timed: true, uses: [peers, divergences]}

code:
  tasks: [experiments/datasets.py, experiments/benchmarks/laws.py, experiments/benchmarks/suites.py, experiments/benchmarks/*_tasks.py]
  peers: [experiments/benchmarks/peers.py]

pages:
  accuracy: [truths, peers_small, peers_large, ours_small, ours_large, other_divergences, power, information]
  speed: [speed_targets, speed_scaling]
images:
  accuracy: [accuracy]
  speed: [scaling]
