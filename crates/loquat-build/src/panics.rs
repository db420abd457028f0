//! Cuts out the code that words a panic.
//!
//! Without a hook, a panic in the browser is a trap whose message nobody sees. The functions that
//! write it trap at once instead, and the splitter then leaves out what only they reached.

use anyhow::{Context, Result};
use wasm_encoder::{CustomSection, Encode, Section};
use wasmparser::{KnownCustom, Name, Parser, Payload, TypeRef};

/// Parts of the mangled names of functions in `core` that never return.
const NEVER_RETURN: [&str; 2] = ["4core9panicking9panic_fmt", "4core3str16slice_error_fail"];
const UNREACHABLE: u8 = 0;

/// Takes and gives a module that has its relocations and names.
pub fn trap_at_once(module: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut code_start, mut bodies) = (0, 0, Vec::new());
    let (mut cut, mut relocations, mut section_start) = (Vec::new(), None, 0);
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        let section_end = payload.as_section().map_or(section_start, |(_, range)| range.end as usize);
        match payload {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionStart { range, .. } => code_start = range.start as usize,
            Payload::CodeSectionEntry(body) => {
                bodies.push(body.range().start as usize..body.range().end as usize)
            }
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Reloc(reader) if section.name() == "reloc.CODE" => {
                    relocations = Some((reader, section_start..section_end));
                }
                KnownCustom::Name(subsections) => {
                    for subsection in subsections {
                        let Name::Function(names) = subsection? else { continue };
                        for naming in names {
                            let naming = naming?;
                            if NEVER_RETURN.iter().any(|name| naming.name.contains(name)) {
                                cut.push(bodies[naming.index as usize - imported].clone());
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
    let (relocations, section) = relocations.context("the module has no relocations")?;

    // Each body keeps its length and its last `end`, so that no offset moves. Its first zero says "no locals".
    let mut output = module[..section.start].to_vec();
    for body in &cut {
        output[body.start..body.end - 1].fill(UNREACHABLE);
    }
    let entries = relocations.entries().into_iter_with_offsets().collect::<Result<Vec<_>, _>>()?;
    let ends = entries.iter().skip(1).map(|(start, _)| *start as usize).chain([section.end]);
    let kept: Vec<_> = (entries.iter().zip(ends))
        .filter(|((_, entry), _)| {
            !cut.iter().any(|body| body.contains(&(code_start + entry.offset as usize)))
        })
        .map(|((start, _), end)| &module[*start as usize..end])
        .collect();
    let mut data = Vec::new();
    relocations.section_index().encode(&mut data);
    kept.len().encode(&mut data);
    data.extend(kept.concat());
    CustomSection { name: "reloc.CODE".into(), data: data.into() }.append_to(&mut output);
    output.extend(&module[section.end..]);
    Ok(output)
}
