"""Diffusion Kernel PCA, and the kernel methods that its paper compares it with."""
