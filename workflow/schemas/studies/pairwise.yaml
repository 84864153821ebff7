description: >-
  SVM-pairwise with and without sign constraints, on repeated splits of sequences or similarities. Splits keep the data
  set's `groups` together; its predefined `splits`, if it has them, replace the random ones.
type: object
additionalProperties: false
x-formats: [fasta, funcat, similarity, hits]
x-jobs: {repeats: splits, per_job: splits_per_job}
x-resources: {mem_mb: 2000, runtime: 60}
properties:
  representations:
    description: >-
      How a score S becomes a feature: `log` is ln max(S, 1), `normalised` is S_ij / √(S_ii S_jj), `identity` is S. By
      default `identity` for a ready matrix, and both `log` and `normalised` for sequences and hits.
    type: array
    items: {enum: [log, normalised, identity]}
    uniqueItems: true
    default: []
  methods:
    description: The methods to compare; `potential` is the Potential SVM.
    type: array
    items: {enum: [conventional, sign_constrained, potential]}
    minItems: 1
    uniqueItems: true
    default: [conventional, sign_constrained]
  lambda_times_n:
    description: The values of λn = 1/C among which cross-validation chooses. A single value is used as it is.
    type: array
    items: {type: number, minimum: 1e-12, maximum: 1e12}
    minItems: 1
    uniqueItems: true
    default: [1e-6, 1e-4, 1e-2, 1, 100]
  epsilon_fractions:
    description: The Potential SVM's values of ε, as fractions of the smallest ε that selects nothing.
    type: array
    items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
    minItems: 1
    uniqueItems: true
    default: [0.4, 0.2, 0.1, 0.05, 0.025]
  splits:
    description: The number of random splits. With predefined splits, the number of shares that the tasks are dealt into.
    type: integer
    minimum: 1
    maximum: 10000
    default: 10
  splits_per_job:
    description: How many splits one job runs. It changes no result.
    type: integer
    minimum: 1
    default: 2
  train_fraction:
    description: The share of the items that a random split trains on.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 0.5
  folds:
    description: The folds of the cross-validation inside each training set.
    type: integer
    minimum: 2
    maximum: 100
    default: 5
  tol:
    description: The relative duality gap of every fit.
    type: number
    minimum: 1e-9
    maximum: 0.1
    default: 1e-3
  final_model:
    description: >-
      Also fit on all labelled items, save the model and rank the unlabelled items. The method is `sign_constrained`, or
      else the first of `methods`; cross-validation chooses λ and the representation.
    type: boolean
    default: true
