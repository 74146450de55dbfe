//! Asks a type's companion macro for its layout.
//!
//! The question is an import, and `use` refuses a type parameter. A name that may be one is therefore
//! asked about behind empty types of that name, while a local variable carries the real type in.

use crate::emit::local;
use crate::syntax::as_generated;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Path;

/// `question` is the input of the companion macro, or of `no_layout` if the type has none.
pub fn ask(runtime: &TokenStream, path: &Path, is_hidden: bool, question: TokenStream) -> TokenStream {
    let (probe, imported) = (local("probe"), as_generated(path));
    // The inner `use` shadows the outer one only if the type has a companion macro.
    let (carried, decoy) = match path.get_ident().filter(|_| is_hidden) {
        Some(name) => {
            let carrier = carrier(name);
            (quote!(let #carrier = #runtime::__private::PhantomData::<#name>;), quote!(enum #imported {}))
        }
        None => (quote!(), quote!()),
    };
    quote!({
        #carried
        ({
            #decoy
            use #runtime::__private::no_layout as #probe;
            ({
                #decoy
                use #imported as #probe;
                (#probe!(#question))
            })
        })
    })
}

/// The local that carries a hidden type. It has the user's hygiene, which every resumption shares.
pub fn carrier(name: &Ident) -> Ident {
    let letters: String = name.to_string().bytes().map(|byte| format!("{byte:02x}")).collect();
    format_ident!("__sm_type_{letters}", span = name.span())
}
