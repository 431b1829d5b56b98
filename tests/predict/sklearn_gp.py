"""Gaussian-process regression by scikit-learn, for gp_test.cpp to compare with.

Standard input has four lines: the kernel's parameters in the order of kernel.h, the samples' hours, their
values, and the hours to predict. It prints the log marginal likelihood, then each mean and deviation.
"""
import sys
from importlib import import_module


def main() -> None:
    # Imported by name because scikit-learn has no type stubs.
    process = import_module("sklearn.gaussian_process")
    terms = process.kernels
    parameters, hours, values, ahead = ([float(word) for word in line.split()] for line in sys.stdin)
    rbf, rbf_hours, daily, daily_length, weekly, weekly_length, noise = parameters
    kernel = (rbf**2 * terms.RBF(rbf_hours)
              + daily**2 * terms.ExpSineSquared(daily_length, 24)
              + weekly**2 * terms.ExpSineSquared(weekly_length, 168)
              + terms.WhiteKernel(noise**2))
    model = process.GaussianProcessRegressor(kernel, alpha=0, optimizer=None)
    model.fit([[hour] for hour in hours], values)
    print(float(model.log_marginal_likelihood_value_))
    for mean, deviation in zip(*model.predict([[hour] for hour in ahead], return_std=True)):
        print(float(mean), float(deviation))


if __name__ == "__main__":
    main()
