"""BVH, the motion-capture format."""
