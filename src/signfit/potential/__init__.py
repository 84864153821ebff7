"""The Potential SVM, for dyadic data and indefinite kernels."""
