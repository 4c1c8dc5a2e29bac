/** Folders that tools install or derive. The lockfiles and the sources stand for them, whatever .gitignore says. */
export const DERIVED_FOLDERS = ['node_modules', '.venv', '__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache'];
