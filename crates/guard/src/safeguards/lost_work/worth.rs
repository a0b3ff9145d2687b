//! Which files can be made again, and which can't, by their names.

use std::path::Path;

use sayso_rules::secrets::secret_file;

use crate::safeguards::scene::{file_name, is_among};

/// Build output, dependencies and caches.
const BUILT_FOLDERS: &str = "node_modules bower_components vendor Pods .venv venv .tox .nox site-packages *.egg-info .eggs \
    target dist build _build out obj .build .output .next .nuxt .svelte-kit .astro .angular .expo .turbo .nx .vite .parcel-cache \
    .docusaurus .dart_tool .gradle .terraform .zig-cache zig-out cmake-build-* DerivedData storybook-static __pycache__ \
    .*_cache .cache cache Caches coverage htmlcov .nyc_output test-results playwright-report .hypothesis .ipynb_checkpoints";
const SCRATCH_FOLDERS: &str = "tmp temp .tmp scratch logs .Trash Trash";
/// What package managers keep in a home folder.
const DISPOSABLE_IN_HOME: &str = ".npm .pnpm-store .yarn/berry .bun/install .cargo/registry .cargo/git .rustup/toolchains \
    .m2/repository .nuget/packages .pub-cache go/pkg go/bin .local/share/pnpm Library/pnpm";
const DISPOSABLE_FILES: &str = "*.log *.tmp *.temp *.pid *.lock *.pyc *.pyo *.o *.obj *.a *.so *.dylib *.class *.tsbuildinfo *.orig *.rej \
    *.bak *.swp *.swo *~ *.prof *.test *.out *.tgz *.whl .DS_Store Thumbs.db .coverage .coverage.* .eslintcache lcov.info \
    package-lock.json pnpm-lock.yaml bun.lockb go.sum";
const DATABASES: &str = "*.sqlite *.sqlite3 *.db *.duckdb *.rdb *.dump PG_VERSION ibdata1 WiredTiger";

pub fn is_disposable_folder(name: &str) -> bool {
    is_built_folder(name) || is_among(SCRATCH_FOLDERS, name)
}

pub fn is_built_folder(name: &str) -> bool {
    is_among(BUILT_FOLDERS, name)
}

pub fn is_disposable_in_home(inside: &Path) -> bool {
    DISPOSABLE_IN_HOME.split_ascii_whitespace().any(|folder| inside.starts_with(folder))
}

pub fn is_disposable_file(path: &Path) -> bool {
    is_among(DISPOSABLE_FILES, &file_name(path)) && !is_precious(path)
}

/// Whether git is likely to ignore the file because it is private, and not because it can be made again.
pub fn is_precious(path: &Path) -> bool {
    let name = file_name(path);
    let is_for_tests = name.split(['.', '-', '_']).any(|part| part == "test");
    secret_file(&name).is_some() || is_among(DATABASES, &name) && !is_for_tests && name != "Thumbs.db"
}
