"""The programming languages that knarr knows, and what their syntax trees call things."""

from typing import NamedTuple


class Grammar(NamedTuple):
    module: str
    function: str = "language"


_SUFFIXES = {
    Grammar("tree_sitter_python"): "py pyi pyw",
    Grammar("tree_sitter_javascript"): "js jsx mjs cjs",
    Grammar("tree_sitter_typescript", "language_typescript"): "ts mts cts",
    Grammar("tree_sitter_typescript", "language_tsx"): "tsx",
    Grammar("tree_sitter_go"): "go",
    Grammar("tree_sitter_rust"): "rs",
    Grammar("tree_sitter_java"): "java",
    Grammar("tree_sitter_c"): "c",
    Grammar("tree_sitter_cpp"): "cc cpp cxx h hh hpp hxx",  # a .h file may be either, and C++ reads both
    Grammar("tree_sitter_c_sharp"): "cs",
    Grammar("tree_sitter_ruby"): "rb rake gemspec",
    Grammar("tree_sitter_php", "language_php"): "php",
}
GRAMMARS = {suffix: grammar for grammar, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

# Code with no grammar here, which is cut at blank lines and indentation.
OTHER_CODE = {
    *("sh", "bash", "zsh", "fish", "ps1", "bat", "sql", "lua", "pl", "pm", "r", "jl", "m", "mm", "pyx", "cu"),
    *("kt", "kts", "scala", "groovy", "gradle", "swift", "dart", "zig", "nim", "hs", "ml", "fs", "ex", "exs", "erl"),
    *("clj", "el", "lisp", "html", "htm", "css", "scss", "less", "vue", "svelte", "proto", "graphql", "tf", "nix"),
    *("mk", "cmake", "makefile", "dockerfile"),
}

# The grammars agree on enough names that one set of node types serves them all.
# Definitions whose members are listed too:
TYPES = {
    *("class", "class_declaration", "class_definition", "class_specifier", "abstract_class_declaration"),
    *("interface_declaration", "record_declaration", "struct_declaration", "struct_specifier", "enum_declaration"),
    *("trait_declaration", "trait_item", "impl_item", "mod_item", "module", "internal_module"),
}
DEFINITIONS = TYPES | {
    *("function_declaration", "function_definition", "function_item", "generator_function_declaration"),
    *("function_signature", "function_signature_item", "method_signature", "abstract_method_signature"),
    *("method", "method_declaration", "method_definition", "singleton_method", "constructor_declaration"),
    *("struct_item", "enum_item", "union_item", "enum_specifier", "union_specifier", "annotation_type_declaration"),
    *("type_alias", "type_alias_declaration", "type_definition", "type_item", "type_spec", "alias_declaration"),
    *("macro_definition", "preproc_function_def", "delegate_declaration"),
}
# Definitions only when they bind a function, as in `const send = () => {}`:
BINDINGS = {"variable_declarator", "assignment_expression", "public_field_definition"}
FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
# Definitions only when they declare a function, as in a C header:
PROTOTYPES = {"declaration", "field_declaration"}
# Nodes that add a keyword or a decorator to the definition inside them:
WRAPPERS = {
    *("decorated_definition", "export_statement", "template_declaration", "type_declaration"),
    *("lexical_declaration", "variable_declaration", "ambient_declaration", "expression_statement"),
    *("const_declaration", "var_declaration"),
}
# Nodes whose children count as their parent's:
GROUPS = {
    *("namespace_definition", "namespace_declaration", "linkage_specification", "declaration_list"),
    *("preproc_if", "preproc_ifdef", "preproc_else", "singleton_class", "body_statement", "enum_body_declarations"),
    *("if_statement", "else_clause", "block", "ERROR"),
}
VARIABLES = {"assignment", "variable_declarator", "const_spec", "var_spec", "const_item", "static_item", "preproc_def"}
COMMENTS = {"comment", "line_comment", "block_comment", "documentation_comment"}
ANNOTATIONS = {"attribute_item", "decorator"}
IMPORTS = {
    *("import_statement", "import_from_statement", "import_declaration", "use_declaration", "using_directive"),
    *("preproc_include", "namespace_use_declaration"),
}
