"""Rebuilds Mistral's chat templates in data/templates from the installed mistral-common."""

from mistral_common.integrations.chat_templates.chat_templates import generate_chat_template
from mistral_common.tokens.tokenizers.base import TokenizerVersion

from inspector.storage import DATA

# Whether each one's tokenizer takes images.
TEMPLATES = {"tekken": True, "mistral-v3": False}


def generated(name):
    return generate_chat_template(
        # The SentencePiece variant writes a space after each control token, for a conversion that adds none there.
        # Mistral's own file adds that space itself, and would get two.
        spm=False,
        tokenizer_version=TokenizerVersion.v3,
        image_support=TEMPLATES[name],
        audio_support=False,
        thinking_support=False,
        default_system_prompt=None,
        plain_thinking_support=False,
        use_special_token_variables=True,
        model_settings_fields=None,
        reasoning_effort_values=None,
        reasoning_effort_default=None,
    )


def main():
    for name in TEMPLATES:
        (DATA / "templates" / f"{name}.jinja").write_bytes(generated(name).encode())


if __name__ == "__main__":
    main()
