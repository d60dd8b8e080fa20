cores: all
rerun-incomplete: true
# Every file is written atomically, so a killed run needs no unlocking.
nolock: true
scheduler: greedy
