//! Puts functions that start alike side by side, where they compress better.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

/// The same module with its functions in the order of their code. It must have no name section.
pub fn sort_functions(module: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let mut order: Vec<_> = (0..bodies.len()).collect();
    order.sort_by_key(|&old| bodies[old]);
    let mut indices: Vec<_> = (0..imported + bodies.len() as u32).collect();
    for (new, old) in (imported..).zip(&order) {
        indices[imported as usize + old] = new;
    }
    let mut sorted = Module::new();
    Sorter { order, indices }.parse_core_module(&mut sorted, Parser::new(0), module)?;
    Ok(sorted.finish())
}

struct Sorter {
    /// The old position of each function that the module defines.
    order: Vec<usize>,
    /// The new index of each function, the imported ones included.
    indices: Vec<u32>,
}

impl Reencode for Sorter {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        sorted: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &old in &self.order {
            sorted.function(types[old]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        sorted: &mut CodeSection,
        section: CodeSectionReader,
    ) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order
            .clone()
            .into_iter()
            .try_for_each(|old| self.parse_function_body(sorted, bodies[old].clone()))
    }
}
