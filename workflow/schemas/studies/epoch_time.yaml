description: >-
  The time of an epoch of exact SDCA with its O(d²) and its O(d log d) update, and the pieces in their line searches
  (Nakajima's Figure 3). The data are synthetic: uniform features in rows of unit length, random labels, all signs +.
type: object
additionalProperties: false
x-formats: []
x-resources: {mem_mb: 2500, runtime: 30}
properties:
  features:
    description: The numbers of features d.
    type: array
    items: {type: integer, minimum: 1}
    minItems: 1
    uniqueItems: true
    default: [1000, 3000, 10000, 30000, 100000]
  rows:
    description: The number of rows. Rows times features may not exceed 250 million.
    type: integer
    minimum: 1
    default: 500
  loss:
    description: A smooth loss.
    type: string
    enum: [logistic, smoothed_hinge, squared_hinge]
    default: logistic
  C:
    description: The weight of the loss. The paper's λ is 1/(C n).
    type: number
    minimum: 1.0e-12
    maximum: 1.0e+12
    default: 1.0
  converged_below:
    description: A run ends once its duality gap, absolute and in the paper's scale, is below this.
    type: number
    minimum: 0
    default: 1.0e-6
  max_epochs:
    description: A run also ends after this many epochs.
    type: integer
    minimum: 1
    default: 20
  time_cap:
    description: CPU seconds after which an epoch is abandoned and shown as over the cap.
    type: number
    exclusiveMinimum: 0
    default: 60
