#pragma once

#include "documents/document.h"

// One filler for each format. Each reads all of a document, and refuses a malformed one, before it
// translates anything.
namespace lesto::documents {

void fill_po(Document& document);
void fill_xliff(Document& document);
void fill_srt(Document& document);

void declare_utf8_in_po(Document& document);
void declare_utf8_in_xml(Document& document);

}  // namespace lesto::documents
