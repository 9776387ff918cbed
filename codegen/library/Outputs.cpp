#include "codegen/library/Outputs.h"

#include "codegen/library/Bindings.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace graupel;
namespace fs = llvm::sys::fs;

static Error checkReplaceable(const std::string &path, ArrayRef<std::string> inputs,
                              bool isSource) {
  if (!fs::exists(path))
    return Error::success();
  if (!fs::is_regular_file(path))
    return createStringError("cannot write " + path + ": it is not a regular file");
  if (any_of(inputs, [&](const std::string &input) { return fs::equivalent(input, path); }))
    return createStringError("the output " + path +
                             " is also an input; give the library another name or folder");
  if (!isSource)
    return Error::success();
  // It may be an input all the same, through an include.
  auto file = MemoryBuffer::getFile(path);
  if (!file || ((*file)->getBufferSize() > 0 &&
                !(*file)->getBuffer().split('\n').first.contains(kGeneratedMark)))
    return createStringError("the output " + path +
                             " would replace a file that graupel did not write; remove it, or "
                             "give the library another name or folder");
  return Error::success();
}

Expected<Outputs> Outputs::prepare(StringRef libraryPath, const Signature &signature,
                                   ArrayRef<std::string> inputs) {
  StringRef folder = sys::path::parent_path(libraryPath);
  if (!folder.empty() && !fs::is_directory(folder))
    return createStringError("cannot write " + libraryPath + ": there is no folder " + folder);
  Expected<std::string> module = writeFortranModule(signature);
  if (!module)
    return module.takeError();

  SmallString<128> stem = folder;
  sys::path::append(stem, signature.library);
  Outputs outputs;
  outputs.files = {{{(stem + ".h").str(), writeCHeader(signature)},
                    {(stem + "_mod.f90").str(), std::move(*module)},
                    {libraryPath.str(), ""}}};
  for (const File &file : outputs.files)
    if (Error error = checkReplaceable(file.path, inputs, &file != &outputs.files.back()))
      return error;
  return outputs;
}

/// Writes a new file beside `path`, and sets `draft` to its name.
static std::error_code writeDraft(const std::string &path, StringRef contents, unsigned mode,
                                  std::string &draft) {
  // A % in a folder's name must not become a random digit.
  SmallString<16> suffix;
  fs::createUniquePath(".%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  int descriptor = -1;
  if (std::error_code code =
          fs::openFileForWrite(path + suffix, descriptor, fs::CD_CreateNew, fs::OF_None, mode))
    return code;
  draft = (path + suffix).str();
  raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  out << contents;
  out.close();
  std::error_code code = out.error();
  out.clear_error();
  return code;
}

Error Outputs::publish(std::string library) {
  files.back().contents = std::move(library);
  std::array<std::string, 3> drafts;
  auto backup = [&](size_t i) { return drafts[i] + ".old"; };
  auto cannotWrite = [&](size_t i, std::error_code code) {
    return createStringError("cannot write " + files[i].path + ": " + code.message());
  };
  scope_exit tidy([&] {
    for (size_t i = 0; i < drafts.size() && !drafts[i].empty(); ++i) {
      std::ignore = fs::remove(drafts[i]);
      std::ignore = fs::remove(backup(i));
    }
  });

  for (auto [i, file] : enumerate(files)) {
    unsigned mode = &file == &files.back() ? fs::all_all : fs::all_read | fs::all_write;
    if (std::error_code code = writeDraft(file.path, file.contents, mode, drafts[i]))
      return cannotWrite(i, code);
    if (&file != &files.back() && fs::exists(file.path))
      if (std::error_code code = fs::copy_file(file.path, backup(i)))
        return cannotWrite(i, code);
  }
  for (auto [i, file] : enumerate(files)) {
    std::error_code code = fs::rename(drafts[i], file.path);
    if (!code)
      continue;
    for (size_t done = 0; done < i; ++done)
      std::ignore = fs::exists(backup(done)) ? fs::rename(backup(done), files[done].path)
                                             : fs::remove(files[done].path);
    return cannotWrite(i, code);
  }
  return Error::success();
}
