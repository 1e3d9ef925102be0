"""Exact rules: normal forms, sample sums, kernels, series and expectations."""
