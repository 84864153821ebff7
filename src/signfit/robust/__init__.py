"""The robust SVM for uncertain kernels."""
