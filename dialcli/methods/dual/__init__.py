"""The Dual Hierarchical method, which learns to plan acts."""
