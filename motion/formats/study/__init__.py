"""The six formats of the 2024 study: three layouts, each with quaternions or Euler degrees."""
