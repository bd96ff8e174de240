"""Fits an SVM and a kernel ridge model from Lesto's matrices, beside scikit-learn's own."""

import numpy as np
from sklearn.datasets import load_diabetes, load_digits
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

import lesto

train, test, labels, answers = train_test_split(*load_digits(return_X_y=True), random_state=0)
svm = SVC(kernel="precomputed").fit(lesto.kernel_matrix(train, gamma="scale"), labels)
digits = svm.predict(lesto.kernel_matrix(test, train, gamma="scale"))
same = np.sum(digits == SVC().fit(train, labels).predict(test))
print(f"SVM: {np.mean(digits == answers):.1%} right, and {same} of {len(test)} as scikit-learn's")

train, test, targets, _ = train_test_split(*load_diabetes(return_X_y=True), random_state=0)
gram = lesto.kernel_matrix(train, kernel="laplacian")
weights = np.linalg.solve(gram + 0.1 * np.eye(len(train)), targets)
predicted = lesto.kernel_matvec(test, train, weights, kernel="laplacian")  # stores no matrix
theirs = KernelRidge(alpha=0.1, kernel="laplacian").fit(train, targets).predict(test)
print(f"Kernel ridge: differs from scikit-learn's by at most {np.max(abs(predicted - theirs)):.0e}")
