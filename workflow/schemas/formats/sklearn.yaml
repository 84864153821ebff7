description: A small data set that comes with scikit-learn.
type: object
additionalProperties: false
required: [name]
properties:
  name:
    description: Which one.
    type: string
    enum: [breast_cancer, diabetes, digits, iris, wine]
  target:
    description: How classes, by their names, become the target. Without it, they stay as they are.
    type: object
    additionalProperties: false
    properties:
      positive_above:
        description: Positive means above this number, or above the `median` of the usable rows.
        type: [number, string]
      positive_below:
        description: Positive means below this number, or below the `median`.
        type: [number, string]
      positive:
        description: The classes that are positive. All others are negative, unless `negative` lists them.
        type: array
        minItems: 1
        items: {type: [string, number, boolean]}
      negative:
        description: The classes that are negative. Rows of a class in neither list are dropped.
        type: array
        minItems: 1
        items: {type: [string, number, boolean]}
      kind:
        description: Take the values as they are, as a `number` to predict or as the classes of a `multiclass` task.
        type: string
        enum: [number, multiclass]
  signs:
    description: A mapping from feature names to `"+"`, `"-"` or 0, or one sign for all.
    type: [object, string, integer]
