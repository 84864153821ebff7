"""SVM-pairwise: classification from similarities to the training items."""
