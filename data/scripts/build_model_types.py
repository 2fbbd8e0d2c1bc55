"""Rebuilds data/model-types.json from the installed transformers 5.

"classes" gives the tokenizer class of each type of model. For the "overriding" types, transformers takes that class
even if a folder names another.
"""

import json

from transformers.models.auto import tokenization_auto

from inspector.storage import DATA

# These have no rules of their own, and follow the folder's file.
FOLLOWING_THE_FILE = ("TokenizersBackend", "MistralCommonBackend", "PythonBackend", "PreTrainedTokenizer")


def main():
    classes = {}
    overriding = []
    for model_type, registered in tokenization_auto.TOKENIZER_MAPPING_NAMES.items():
        if not registered:
            continue
        name = registered.removesuffix("Fast")
        classes[model_type] = name
        is_often_misnamed = model_type in tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS
        if name in FOLLOWING_THE_FILE or is_often_misnamed:
            overriding.append(model_type)
    table = {"classes": classes, "overriding": sorted(overriding)}
    (DATA / "model-types.json").write_text(json.dumps(table, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    main()
