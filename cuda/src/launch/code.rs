//! Loaded PTX. Each function is compiled when it is first launched.

use super::error::Error;
use super::layouts::Layouts;
use super::ptx::Sections;
use cudarc::driver::{CudaContext, CudaFunction, CudaModule};
use cudarc::nvrtc::Ptx;
use smallmatrix::__private::IS_REPRODUCIBLE;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Debug)]
pub struct Code {
    context: Arc<CudaContext>,
    sections: Sections,
    pub layouts: Layouts,
    functions: Mutex<HashMap<String, Arc<CudaFunction>>>,
    /// It has no functions, and shows that the driver takes PTX of this version and for this GPU.
    header: Arc<CudaModule>,
    whole: OnceLock<Arc<CudaModule>>,
}

impl Code {
    pub fn new(context: &Arc<CudaContext>, ptx: &str) -> Result<Self, Error> {
        if IS_REPRODUCIBLE && ptx.contains("// smallmatrix is not reproducible") {
            return Err(Error::NotReproducible);
        }
        let sections = Sections::new(ptx.replace('\0', ""));
        let header = context.load_module(Ptx::from_src(sections.module(None)))?;
        let (context, layouts) = (context.clone(), Layouts::read(ptx));
        Ok(Self { context, sections, layouts, functions: Mutex::default(), header, whole: OnceLock::new() })
    }

    pub fn function(&self, name: &str, missing: impl FnOnce() -> Error) -> Result<Arc<CudaFunction>, Error> {
        let functions = || self.functions.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(function) = functions().get(name) {
            return Ok(function.clone());
        }
        if !self.sections.has(name) {
            return Err(missing());
        }
        let function =
            self.context.load_module(Ptx::from_src(self.sections.module(Some(name))))?.load_function(name)?;
        Ok(functions().entry(name.into()).or_insert(Arc::new(function)).clone())
    }

    /// If that fails, cudarc reports the error at the next call.
    pub fn whole(&self) -> &Arc<CudaModule> {
        if let Some(module) = self.whole.get() {
            return module;
        }
        match self.context.load_module(Ptx::from_src(self.sections.whole())) {
            Ok(module) => self.whole.get_or_init(|| module),
            failure => {
                self.context.record_err(failure);
                &self.header
            }
        }
    }
}
