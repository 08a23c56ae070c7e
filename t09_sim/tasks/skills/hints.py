"""The skills' recipes in words, for a task's `hints`. They are for the right hand."""

FIST_HINT = "To do."
SIDE_GRASP_HINT = "To do."
HANDLE_HINT = "To do."
CARRY_HINT = "To do."
CART_HINT = "To do."
