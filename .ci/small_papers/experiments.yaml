# One small experiment of each paper, on the synthetic files of make_mirror.py. Cora is absent from that mirror and
# covtype is damaged, as sources may be on a live run.
mirror: .ci/small_papers/mirror

datasets:
  mnist:
    description: Synthetic images in the layout of MNIST
    substitute: true
    downloads:
      train-images-idx3-ubyte.gz: [{url: "http://127.0.0.1/train-images-idx3-ubyte.gz"}]
      train-labels-idx1-ubyte.gz: [{url: "http://127.0.0.1/train-labels-idx1-ubyte.gz"}]
  w8a: {description: Synthetic rows in the layout of w8a, substitute: true, content_sha256: null}
  heart: {description: Synthetic rows in the layout of heart, substitute: true, content_sha256: null}
  water_nyc_top: {description: Synthetic rows in the layout of New York's export}
  cora_titles: false
  phishing: false
  water_nyc_bottom: false
  water_india: false
  abalone: false
  space_ga: false
  arcene: false

experiments:
  tajima_convergence: {iterations: 20, reference_iterations: 50}
  kato_solvers: {passes: 5}
  nakajima_water: {sizes: [10, 40], repeats: 10, bootstraps: 40}
  knebel_comparison: {per_dataset: {heart: {folds: 3, test_size: 100}}}
  bental_kappa: {noise: [gaussian], repeats: 2, per_class: 20, n_kernels: 5, kappa: [0, 1, 5], n_draws: 10}
  tajima_gap: {dataset: mnist, iterations: 20, reference_iterations: 20}
  when_signs_help: {dataset: [water_nyc_top, heart], sizes: [10, 40], repeats: 5}
  tajima_variants: false
  kato_rates: false
  kato_multiclass: false
  nakajima_rates: false
  nakajima_pieces: false
  knebel_whole_kernel: false
  bental_readings: false
  bental_few_features: false
  bental_few_features_methods: false
  tajima_pairwise: false
  kato_water: false
  kato_pairwise: false
  nakajima_epoch_time: false
  digits_multiclass: false
  knebel_variants: false
  knebel_scaling_rbf: false
  knebel_scaling_dyadic: false
  bental_methods: false
  bental_solvers: false
  bental_convergence: false
  bental_scaling: false
  bental_scop: false
