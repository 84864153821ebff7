description: Yeast proteins with top-level FunCat classes. `path` is the FASTA file.
type: object
additionalProperties: false
required: [genes_file, terms_file, pairs_file]
properties:
  genes_file:
    description: The annotated genes, one a line.
    type: string
    minLength: 1
  terms_file:
    description: The classes' codes, one a line.
    type: string
    minLength: 1
  pairs_file:
    description: A gene's and a class's line number on each line.
    type: string
    minLength: 1
  classes:
    description: The classes that become tasks.
    type: array
    items: {type: string}
    minItems: 1
    default: ["01", "02", "10", "11", "12", "14", "20", "32", "34", "40", "42", "43"]
  alignment:
    description: The Smith-Waterman scoring.
    type: object
    additionalProperties: false
    default: {}
    properties:
      matrix:
        description: The substitution matrix.
        type: string
        enum: [BLOSUM45, BLOSUM50, BLOSUM62, BLOSUM80, BLOSUM90, PAM30, PAM70, PAM250]
        default: BLOSUM62
      gap_open:
        description: The cost of a gap's first residue.
        type: integer
        minimum: 1
        maximum: 100
        default: 11
      gap_extend:
        description: The cost of each further residue of a gap.
        type: integer
        minimum: 1
        maximum: 100
        default: 1
