"""An elastic specimen with a cohesive crack along its symmetry line."""
