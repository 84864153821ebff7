description: >-
  The training time of the Potential SVM and of libsvm on nested subsets of growing size, and their cross-validated
  error at one size.
type: object
additionalProperties: false
x-formats: [table, libsvm, matrix, idx, sklearn, adult, cora, cora_terms]
x-resources: {mem_mb: 4000, runtime: 60}
properties:
  sizes:
    description: The numbers of training items. By default one, two, three and four quarters of the data.
    type: array
    items: {type: integer, minimum: 2}
    uniqueItems: true
    default: []
  cv_size:
    description: The number of items to cross-validate on, never from a predefined test set. By default the largest size.
    type: [integer, "null"]
    minimum: 2
    default: null
  task:
    description: The target to use, where the data set has several.
    type: [string, "null"]
    default: null
  scaling:
    description: >-
      How to scale each feature, from the training rows: to unit variance, to the range -1 to 1, or not at all. Sparse
      features are not shifted.
    type: string
    enum: [standard, range, none]
    default: standard
  kernel:
    description: The kernel. With `dyadic`, the features are themselves the P-SVM's matrix, and libsvm's kernel is linear.
    type: string
    enum: [rbf, linear, poly, sigmoid, dyadic]
    default: rbf
  gamma:
    description: The kernel's γ, as in exp(−γ‖x − x′‖²). By default 1 / (features × their variance).
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
  degree:
    description: The degree of the `poly` kernel.
    type: integer
    minimum: 1
    default: 3
  coef0:
    description: The constant term of the `poly` and `sigmoid` kernels.
    type: number
    default: 0
  epsilon:
    description: The P-SVM's ε; a larger one gives fewer support vectors. By default a tenth of the target's standard deviation.
    type: [number, "null"]
    minimum: 0
    default: null
  C:
    description: The P-SVM's bound on each multiplier. By default there is none.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
  tol:
    description: The relative duality gap at which the default solver stops.
    type: number
    exclusiveMinimum: 0
    default: 1.0e-6
  kkt_tol:
    description: SMO stops when no KKT violation exceeds this share of ε (the paper's λ).
    type: number
    exclusiveMinimum: 0
    default: 0.05
  time_cap:
    description: The CPU-seconds that one run may take. A longer one is stopped and shown as "over the cap".
    type: number
    minimum: 0.001
    maximum: 1000000
    default: 30
  memory_limit:
    description: The GiB that the P-SVM's matrix may take. A kernel matrix of n items takes 8n² bytes.
    type: number
    exclusiveMinimum: 0
    default: 8
  folds:
    description: The number of cross-validation folds. They keep groups together, or else the classes' shares.
    type: integer
    minimum: 2
    default: 5
  as_regression:
    description: Treat two classes as the numbers −1 and +1, and report the squared error rather than the accuracy.
    type: boolean
    default: false
  libsvm_C:
    description: libsvm's C. By default 1 for classes, and the target's standard deviation for regression.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
  libsvm_epsilon:
    description: The width of ε-SVR's tube. By default a tenth of the target's standard deviation.
    type: [number, "null"]
    minimum: 0
    default: null
  libsvm_cache_mb:
    description: The size of libsvm's kernel cache, in MB.
    type: number
    minimum: 1
    default: 200
