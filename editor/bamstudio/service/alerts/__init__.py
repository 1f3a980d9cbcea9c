"""This package gives alerts their life: their states, who has handled them, and mutes."""
