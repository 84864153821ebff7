description: Tabular output of an all-against-all search with BLAST, DIAMOND or MMseqs2.
type: object
additionalProperties: false
properties:
  labels:
    description: A table of labels by id, either with a 0/1 column a task or with an id and a label on each row. Items without a label are ranked by a final model.
    type: string
    minLength: 1
  labels_layout:
    description: Which of the two the labels are. `auto` takes two columns for `pairs`, unless the second holds 0 and 1.
    type: string
    enum: [auto, wide, pairs]
    default: auto
  label_columns:
    description: The columns that hold labels, where the table also has others, such as remarks.
    type: array
    minItems: 1
    items: {type: string}
  label_separator:
    description: In pairs, the text between several labels in one cell, such as `;`.
    type: string
    minLength: 1
  unlisted:
    description: What the items are that the labels do not list.
    type: string
    enum: [unlabelled, negative]
    default: unlabelled
  task_names:
    description: Names for the columns of wide labels that have no header.
    type: array
    items: {type: string}
  tasks:
    description: The tasks to keep. By default, all that are large enough.
    type: array
    items: {type: string}
  min_class_size:
    description: A task with fewer positive, or fewer negative, items than this is left out.
    type: integer
    minimum: 1
    default: 2
  groups:
    description: A table of ids and groups, such as MMseqs2's cluster table. A group stays on one side of every split.
    type: string
    minLength: 1
  splits:
    description: A predefined split by id. Beside `labels`, cells say `train` or `test`, in one column or in one a task. Alone, it has a column a task with 1 and 2 for positive and negative training items, 3 and 4 for test items, and 0 for unused.
    type: string
    minLength: 1
  columns:
    description: The columns' names, as given to the search program, if the file has neither the standard twelve nor a header.
    type: array
    items: {type: string}
    minItems: 3
  score:
    description: The column that serves as similarity. It must grow with likeness, which an E-value does not.
    type: string
    default: bitscore
  symmetrise:
    description: Where a pair's two directions differ, both get the `max` or the `mean`; `none` keeps them apart.
    type: string
    enum: [max, mean, none]
    default: max
  sequences_file:
    description: The FASTA file that was searched, so that items without any hit are kept.
    type: string
    minLength: 1
  predict:
    description: Further hits, of new sequences against the same database, for a final model to rank.
    type: string
    minLength: 1
  sheet:
    description: The sheet to read, where a workbook has several with content.
    type: string
