//! The manual. Start with the [guide].

/// A page links to another by a reference. Markdown takes the first definition of each, so those in
/// `links.md` lead to these modules, and the page's own still serve where it is read as a file.
macro_rules! pages {
    ($($(#[$condition:meta])? $module:ident: $file:literal,)*) => {$(
        $(#[$condition])?
        #[doc = include_str!("links.md")]
        #[doc = include_str!(concat!("../../docs/", $file, ".md"))]
        pub mod $module {}
    )*};
}

pages! {
    guide: "guide",
    recipes: "recipes",
    porting_from_java: "porting-from-java",
    codegen: "codegen",
    views: "views",
    command: "command",
    formats: "formats",
    tools: "tools",
    // The examples of such a page run in the crate that it is about.
    #[cfg(not(doctest))] grpc: "grpc",
    #[cfg(not(doctest))] interceptors: "interceptors",
    #[cfg(not(doctest))] arrow: "arrow",
    #[cfg(not(doctest))] table_files: "table-files",
    #[cfg(not(doctest))] registry: "registry",
    #[cfg(not(doctest))] rules: "rules",
    descriptors: "descriptors",
    compiler: "compiler",
    rust_protobuf: "rust-protobuf",
    limits: "limits",
    performance: "performance",
}
