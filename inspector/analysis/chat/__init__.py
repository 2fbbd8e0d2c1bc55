"""What a chat template makes of a conversation. `review` is the way in.

1. Reading: `rows` and `transcript` parse the text, and `conversation` gives every layout one form.
2. Rendering: `render` starts a job, in which `renderer` runs the template in the `sandbox`. To learn what went where,
   it renders altered copies too: see `content`, `replies` and `unread`, and `blame` for a failure.
3. Judging: `trained` marks the tokens, and `message_checks` and `token_checks` give the `findings`.
"""
