"""Cut movements out of real motion, fill the gaps by each blending method, and measure the error.

The protocol is Tabiszewski's, from "A comparative analysis of transitions generated using the
Unity game development platform".
"""
