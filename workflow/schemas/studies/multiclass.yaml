description: >-
  Multiclass losses on pairwise features, with and without signs. An item's features are its Gaussian similarities to the
  training items. The weight of a training item must be at least 0 for its own class and at most 0 for the others.
type: object
additionalProperties: false
x-formats: [table, libsvm, matrix, idx, sklearn]
x-jobs: {repeats: repeats, per_job: 25}
x-resources: {mem_mb: 2000, runtime: 30}
properties:
  sizes:
    description: Numbers of training items. Those that the data cannot serve are left out and listed.
    type: array
    items: {type: integer, minimum: 3, maximum: 5000}
    minItems: 1
    uniqueItems: true
    default: [20, 50, 100, 200]
  repeats:
    description: Stratified random draws for each size. The other items are the test set.
    type: integer
    minimum: 1
    default: 20
  losses:
    description: The losses to compare.
    type: array
    items: {type: string, enum: [softmax, max_hinge, top_k_hinge]}
    minItems: 1
    uniqueItems: true
    default: [softmax, max_hinge, top_k_hinge]
  top_k:
    description: The k of the top-k hinge and of the top-k accuracy.
    type: integer
    minimum: 1
    default: 2
  C:
    description: The weight of the loss, the same for every fit.
    type: number
    minimum: 1.0e-12
    maximum: 1.0e+12
    default: 10.0
  sharpness:
    description: >-
      The similarity is exp(−sharpness ‖x − x′‖² / v), where v is the summed variance of the training items' features.
      The features are not scaled first.
    type: number
    exclusiveMinimum: 0
    default: 1.0
  tol:
    description: The relative duality gap of each fit.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 1.0e-3
  max_rows:
    description: A larger test set is cut to a stratified sample of this many items.
    type: integer
    minimum: 100
    default: 10000
