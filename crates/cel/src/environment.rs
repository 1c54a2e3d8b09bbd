//! The schema and the functions with which expressions are compiled.

use std::fmt;
use std::sync::{Arc, LazyLock};

use cel::{DeclarationError, Env, extensions};
use protomirror::descriptor::{Descriptor, DescriptorPool};
use protomirror::{Error, ErrorKind, Result};

use crate::compile::Setting;
use crate::functions;
use crate::schema::Schema;
use crate::types::Type;

/// The steps that an evaluation may take whatever its input. They last about a tenth of a second.
const DEFAULT_COST_LIMIT: u64 = 2_000_000;

/// The types, enums, extensions and functions that expressions can name. It is cheap to clone.
///
/// It has CEL's standard functions and optionals, and the extensions for strings, math, base64,
/// `cel.bind` and loops with two variables.
#[derive(Clone)]
pub struct Environment {
    pub(crate) env: Arc<Env>,
    schema: Arc<Schema>,
    container: String,
    pub(crate) cost_limit: u64,
}

fn standard() -> Result<Env, DeclarationError> {
    let mut env = Env::stdlib();
    let all = [
        extensions::strings,
        extensions::math,
        extensions::encoders,
        extensions::bindings,
        extensions::two_var_comprehensions,
        functions::declare,
    ];
    all.into_iter().try_for_each(|it| env.add_extension(it)).map(|()| env)
}

impl Environment {
    /// An environment with all that `pool` declares. An `Any` may hold any of its types.
    pub fn new(pool: &DescriptorPool) -> Self {
        static STANDARD: LazyLock<Arc<Env>> =
            LazyLock::new(|| standard().expect("their names differ").into());
        let (env, schema) = (STANDARD.clone(), Schema::new(pool).into());
        Self { env, schema, container: String::new(), cost_limit: DEFAULT_COST_LIMIT }
    }

    /// An environment with the file of a type and all that it imports, in the type's package.
    pub fn for_type(message_type: &Descriptor) -> Result<Self> {
        let mut pool = DescriptorPool::new();
        pool.add_file(message_type.get_file())?;
        Ok(Self::new(&pool).container(message_type.get_file().get_package()))
    }

    /// Looks names up in this package first, and then in those around it.
    #[must_use]
    pub fn container(self, package: impl Into<String>) -> Self {
        Self { container: package.into(), ..self }
    }

    /// Sets the steps that an evaluation may take, besides 64 for each byte of its input: 2 million by
    /// default. A step is a node that runs in a loop, or 16 bytes that are read or made there.
    #[must_use]
    pub fn cost_limit(self, steps: u64) -> Self {
        Self { cost_limit: steps, ..self }
    }

    /// Lets `declare` add overloads to the standard functions, in the place of any from an earlier call.
    /// Their cost is taken to be linear in their arguments.
    pub fn with_functions(
        self,
        declare: impl FnOnce(&mut Env) -> Result<(), DeclarationError>,
    ) -> Result<Self> {
        let env = standard().and_then(|mut env| declare(&mut env).map(|()| env));
        let env = env.map_err(|error| Error::new(ErrorKind::IllegalArgument, error.to_string()))?;
        Ok(Self { env: env.into(), ..self })
    }

    pub(crate) fn setting<'a>(&'a self, variables: &'a [(&'a str, Type)]) -> Setting<'a> {
        Setting { env: &self.env, schema: &self.schema, container: &self.container, variables }
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").field("container", &self.container).finish_non_exhaustive()
    }
}
