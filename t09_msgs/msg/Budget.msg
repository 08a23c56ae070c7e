# How much of the episode's budget is spent. A maximum of 0 means that there is no budget (real-time mode).
uint32 commands_used  # rejected commands count, busy ones do not
uint32 commands_max
uint32 steps_used     # action steps of 1/25 s; the last command can overrun steps_max
uint32 steps_max
