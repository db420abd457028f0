//! Cuts out the code and the data that word a panic.
//!
//! Without a hook, a panic in the browser is a trap whose message nobody sees. Whatever leads straight to one
//! traps at once instead, and the splitter then leaves out what only that reached. Bytes are overwritten in
//! place, so that no offset moves.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use wasm_encoder::{CustomSection, Encode, Section};
use wasmparser::{
    DataKind, FunctionBody, KnownCustom, Name, Operator, Parser, Payload, RelocSectionReader, TypeRef,
};

/// Parts of the mangled names of functions in the standard library that never return.
const NEVER_RETURN: [&str; 4] = [
    "4core9panicking9panic_fmt",
    "4core3str16slice_error_fail",
    "5alloc18handle_alloc_error",
    "5alloc7raw_vec12handle_error",
];
const UNREACHABLE: u8 = 0;
/// A `core::panic::Location`: the address and length of a path, a line and a column.
const LOCATION_BYTES: usize = 16;

/// The places in a module that this needs.
#[derive(Default)]
struct Layout<'a> {
    imported: u32,
    bodies: Vec<FunctionBody<'a>>,
    /// The functions that only panic.
    doomed: HashSet<u32>,
    /// Each segment's address, and its bytes in the module.
    segments: Vec<(usize, Range<usize>)>,
    code_start: usize,
    data_start: usize,
    /// The name, entries and whole extent of each section of relocations.
    relocations: Vec<(&'a str, RelocSectionReader<'a>, Range<usize>)>,
}

/// Takes and gives a module that has its relocations and names.
pub fn trap_at_once(module: &[u8]) -> Result<Vec<u8>> {
    let mut layout = Layout::read(module)?;
    let mut cuts = layout.doomed_code()?;
    cuts.extend(layout.locations(module)?);
    let (mut cleared, mut is_cut) = (module.to_vec(), vec![false; module.len()]);
    for cut in cuts {
        cleared[cut.clone()].fill(UNREACHABLE);
        is_cut[cut].fill(true);
    }

    let (mut output, mut copied) = (Vec::new(), 0);
    for (name, relocations, section) in &layout.relocations {
        let start = if *name == "reloc.CODE" { layout.code_start } else { layout.data_start };
        let entries = relocations.entries().into_iter_with_offsets().collect::<Result<Vec<_>, _>>()?;
        let ends = entries.iter().skip(1).map(|(start, _)| *start as usize).chain([section.end]);
        let kept: Vec<_> = (entries.iter().zip(ends))
            .filter(|((_, entry), _)| !is_cut[start + entry.offset as usize])
            .map(|((start, _), end)| &module[*start as usize..end])
            .collect();
        let mut data = Vec::new();
        relocations.section_index().encode(&mut data);
        kept.len().encode(&mut data);
        data.extend(kept.concat());
        output.extend(&cleared[copied..section.start]);
        CustomSection { name: (*name).into(), data: data.into() }.append_to(&mut output);
        copied = section.end;
    }
    output.extend(&cleared[copied..]);
    Ok(output)
}

impl<'a> Layout<'a> {
    fn read(module: &'a [u8]) -> Result<Self> {
        let (mut layout, mut section_start) = (Self::default(), 0);
        for payload in Parser::new(0).parse_all(module) {
            let payload = payload?;
            let section_end = payload.as_section().map_or(section_start, |(_, range)| range.end as usize);
            match payload {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        layout.imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionStart { range, .. } => layout.code_start = range.start as usize,
                Payload::CodeSectionEntry(body) => layout.bodies.push(body),
                Payload::DataSection(segments) => {
                    layout.data_start = segments.range().start as usize;
                    for segment in segments {
                        let segment = segment?;
                        if let DataKind::Active { offset_expr, .. } = &segment.kind
                            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
                        {
                            let end = segment.range.end as usize;
                            layout.segments.push((value as usize, end - segment.data.len()..end));
                        }
                    }
                }
                Payload::CustomSection(section) => match section.as_known() {
                    KnownCustom::Reloc(reader) if matches!(section.name(), "reloc.CODE" | "reloc.DATA") => {
                        layout.relocations.push((section.name(), reader, section_start..section_end));
                    }
                    KnownCustom::Name(subsections) => {
                        for subsection in subsections {
                            let Name::Function(names) = subsection? else { continue };
                            for naming in names {
                                let naming = naming?;
                                if NEVER_RETURN.iter().any(|name| naming.name.contains(name)) {
                                    layout.doomed.insert(naming.index);
                                }
                            }
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
            section_start = section_end;
        }
        Ok(layout)
    }

    /// Each stretch of code that does nothing but lead to a panic.
    fn doomed_code(&mut self) -> Result<Vec<Range<usize>>> {
        let calls = self.bodies.iter().map(calls_of).collect::<Result<Vec<_>>>()?;
        loop {
            let known = self.doomed.len();
            for (function, calls) in (self.imported..).zip(&calls) {
                if calls.first().is_some_and(|call| call.is_first && self.doomed.contains(&call.callee)) {
                    self.doomed.insert(function);
                }
            }
            if self.doomed.len() == known {
                break;
            }
        }
        let mut cuts = Vec::new();
        for ((function, body), calls) in (self.imported..).zip(&self.bodies).zip(calls) {
            if self.doomed.contains(&function) {
                // It keeps its last `end`, and its first zero says "no locals".
                cuts.push(body.range().start as usize..body.range().end as usize - 1);
            }
            cuts.extend(
                calls.into_iter().filter(|call| self.doomed.contains(&call.callee)).map(|call| call.run_up),
            );
        }
        Ok(cuts)
    }

    /// The records of where in the source a panic would be.
    fn locations(&self, module: &[u8]) -> Result<Vec<Range<usize>>> {
        let word = |at: usize| Some(u32::from_le_bytes(*module.get(at..)?.first_chunk()?) as usize);
        let is_location = |at: usize| {
            let (address, length) = (word(at)?, word(at + 4)?);
            let (base, bytes) = self.segments.iter().rfind(|(base, _)| *base <= address)?;
            let path = module[bytes.clone()].get(address - base..=address - base + length)?;
            Some(path.ends_with(b".rs\0") && path.contains(&b'/'))
        };
        let mut locations = Vec::new();
        for (_, relocations, _) in self.relocations.iter().filter(|(name, ..)| *name == "reloc.DATA") {
            for entry in relocations.entries() {
                let at = self.data_start + entry?.offset as usize;
                locations.extend((is_location(at) == Some(true)).then_some(at..at + LOCATION_BYTES));
            }
        }
        Ok(locations)
    }
}

struct Call {
    callee: u32,
    /// The call, and the code before it that neither branches nor calls.
    run_up: Range<usize>,
    /// That is all of its function so far.
    is_first: bool,
}

fn calls_of(body: &FunctionBody) -> Result<Vec<Call>> {
    use Operator::*;
    let (mut operators, mut calls) = (body.get_operators_reader()?, Vec::new());
    let first = operators.original_position() as usize;
    let mut start = first;
    while !operators.eof() {
        let operator = operators.read()?;
        let end = operators.original_position() as usize;
        match operator {
            Call { function_index } => {
                calls.push(self::Call {
                    callee: function_index,
                    run_up: start..end,
                    is_first: start == first,
                });
            }
            // Rust's code for this target has no other way to branch, as long as it does not unwind.
            Block { .. }
            | Loop { .. }
            | If { .. }
            | Else
            | End
            | Br { .. }
            | BrIf { .. }
            | BrTable { .. } => {}
            Return | ReturnCall { .. } | CallIndirect { .. } | ReturnCallIndirect { .. } => {}
            _ => continue,
        }
        start = end;
    }
    Ok(calls)
}
