"""The second-order half of `auto`: smoothed losses, their Hessians and the step within the signs."""
