#include "frontend/sources/HostFlags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace graupel::frontend;

// In these lists, a final * stands for any ending.

/// Flags whose value is the next word.
static constexpr StringLiteral kWithValue =
    "-D -U -I -J -L -o -x -isystem -iquote -idirafter -include -module -module-dir -MF -MT -MQ "
    "-Xlinker -Xflang -mllvm -mmlir --param -target -fintrinsic-modules-path -real-size -real_size "
    "-double-size -integer-size -integer_size -assume -fp-model -fp-speculation -convert "
    "-diag-disable -diag-enable -diag-error -diag-error-limit -tp -init -arch -tune -reentrancy";
/// Flags that may have such a value.
static constexpr StringLiteral kWithOptionalValue =
    "-extend-source -extend_source -align -check -warn -debug -stand -heap-arrays -gen-interfaces "
    "-qopt-report";

/// Flags for speed, checks, messages, linking and files, none of which changes what a source means.
static constexpr StringLiteral kOnlyTuning =
    "-O* -g* -W* -w -m* -M -MD -MMD -MP -MM -MF* -MT* -MQ* -L* -l* -o* -c -S -E -v -s -pg -p -pipe "
    "-pthread -shared* -static* -rdynamic -pie -no-pie -std* -pedantic* -save-temps* -X* --param* "
    "-target* --target* --coverage --sysroot* --gcc-* --offload-* -R* -B* -fpic -fPIC -fpie -fPIE "
    "-ffast-math -ffinite-math-only -funsafe-* -fassociative-math -freciprocal-math -fmath-errno "
    "-fsigned-zeros -fsign-zero -ftrapping-math -frounding-math -fsignaling-nans -fprotect-parens "
    "-ffp-* -ffpe-* -fexcess-precision* -fcx-* -fapprox-func -fhonor-* -fveclib* -fvectorize "
    "-fslp-vectorize -ftree-* -funroll* -floop-* -finline* -fipa-* -fgraphite* -fsched* -fgcse* "
    "-fpeel-loops -fprefetch-* -fsplit-* -funswitch-* -fvect-* -fsimd-* -falign-* -fomit-* "
    "-fstrict-* "
    "-fstack-* -fmax-* -frecursive -flto* -ffat-lto-objects -fuse-* -fwhole-* -fprofile-* "
    "-ftest-coverage "
    "-fsanitize* -fcheck* -fbounds-check -fbacktrace -fdump-* -fdiagnostics-* -fcolor-diagnostics "
    "-fmessage-length* -fopt-info* -fdebug-* -ffile-prefix-map* -ffunction-sections "
    "-fdata-sections "
    "-fvisibility* -fsemantic-interposition -fplt -fcommon -fexceptions "
    "-fasynchronous-unwind-tables "
    "-fcf-protection* -fimplicit-none* -fconvert* -frecord-marker* -funderscoring "
    "-fsecond-underscore "
    "-fallow-* -frange-check -fcray-pointer -fdollar-ok -fdec* -ffree-line-length* -frealloc-lhs "
    "-frepack-arrays -ffrontend-* -faggressive-* -fexternal-blas -fblas-* -fwrapv -ftrapv "
    "-fcoarray* "
    "-fopenmp-* -foffload* -fpreprocessed -fsyntax-only -fpad-source -fall-intrinsics "
    "-fxor-operator "
    "-flogical-abbreviations -fversion-loops-for-stride -finit-* -fintrinsic-modules-path* "
    "-fautomatic "
    "-x* -ax* -arch* -tune* -fast* -ip -ipo* -fp-* -fpe* -fimf-* -fma -ftz -ftrapuv -falias "
    "-ffnalias -prec-* "
    "-q* -diag-* -align* -check* -warn* -nowarn -nocheck -debug* -stand* -heap-arrays* -traceback "
    "-notraceback -convert* -assume* -auto -recursive -reentrancy* -threads -unroll* -vec* -simd "
    "-inline* -pad "
    "-sox -implicitnone -init* -nofor-main -nogen-interfaces -noauto-scalar -auto-scalar -nosave "
    "-nozero -CB -C -u "
    "-M* -K* -tp* -ta* -cuda* -byteswapio -nomp -noacc -nofma -noswitcherror -nocpp -nofpp -rpath* "
    "-traditional*";

static bool matches(StringRef flag, StringRef patterns) {
  return any_of(split(patterns, ' '), [&](StringRef pattern) {
    return pattern.consume_back("*") ? flag.starts_with(pattern) : flag == pattern;
  });
}

/// Also of -fno-NAME for -fNAME, and of Intel's -no-NAME.
static bool onlyTunes(StringRef flag) {
  return matches(flag, kOnlyTuning) || flag.starts_with("-no-") ||
         (flag.consume_front("-fno-") && matches("-f" + flag.str(), kOnlyTuning));
}

std::vector<std::string> graupel::frontend::splitWords(StringRef line) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

std::string graupel::frontend::makeAbsolute(StringRef path, StringRef folder) {
  SmallString<128> absolute = sys::path::is_absolute(path) ? "" : folder;
  sys::path::append(absolute, path);
  std::ignore = sys::fs::make_absolute(absolute);
  sys::path::remove_dots(absolute);
  return absolute.str().str();
}

/// Each of these takes a flag, whose value follows after `=`, and says whether it knows it.
static bool addKinds(HostFlags &flags, StringRef flag) {
  if (flag == "-fdefault-real-8")
    flags.real8 = true;
  else if (flag == "-fdefault-double-8")
    flags.keepsDouble8 = true;
  else if (matches(flag, "-r8 -autodouble -real-size=64 -real_size=64 -Mr8"))
    flags.real8 = flags.keepsDouble8 = true;
  else if (matches(flag,
                   "-r4 -real-size=32 -real_size=32 -Mnor8 -fdefault-real-4 -fno-default-real-8"))
    flags.real8 = false;
  else if (matches(flag, "-fdefault-integer-8 -i8 -integer-size=64 -integer_size=64"))
    flags.integer8 = true;
  else if (matches(
               flag,
               "-fdefault-integer-4 -fno-default-integer-8 -i4 -integer-size=32 -integer_size=32"))
    flags.integer8 = false;
  else
    return flag == "-double-size=64";
  return true;
}

static bool addForm(HostFlags &flags, StringRef flag) {
  unsigned columns = 0;
  if (matches(flag, "-ffree-form -free -FR -nofixed -Mfree -Mfreeform -Mnofixed"))
    flags.isFixedForm = false;
  else if (matches(flag, "-ffixed-form -fixed -FI -nofree -Mfixed -Mnofree -Mnofreeform"))
    flags.isFixedForm = true;
  else if (matches(flag, "-extend-source -extend_source -Mextend"))
    flags.fixedColumns = 132;
  else if (matches(flag, "-noextend-source -noextend_source"))
    flags.fixedColumns = 72;
  else if (matches(flag, "-ffixed-line-length* -extend-source=* -extend_source=* -72 -80 -132") &&
           (flag.ends_with("none") ||
            to_integer(flag.substr(flag.find_last_of("-=") + 1), columns)))
    flags.fixedColumns = columns == 0 ? HostFlags::kNoLimit : columns;
  else if (matches(flag,
                   "-fd-lines-as-code -d-lines -DD -Mdlines -fd-lines-as-comments -nod-lines"))
    flags.debugLinesAreCode = !matches(flag, "-fd-lines-as-comments -nod-lines");
  else if (matches(
               flag,
               "-fbackslash -assume=bscc -Mnobackslash -fno-backslash -assume=nobscc -Mbackslash"))
    flags.backslashEscapes = matches(flag, "-fbackslash -assume=bscc -Mnobackslash");
  else
    return false;
  return true;
}

static bool addDirectives(HostFlags &flags, StringRef flag) {
  if (matches(flag, "-cpp -fpp -Mpreprocess -x=f95-cpp-input -x=f77-cpp-input"))
    flags.preprocessesAll = true;
  else if (matches(flag, "-fopenmp -fopenmp=* -qopenmp -qopenmp=* -fiopenmp -openmp -mp -mp=*"))
    flags.openMp = true;
  else if (matches(flag, "-fno-openmp -qno-openmp -nomp"))
    flags.openMp = false;
  else if (matches(flag, "-fopenacc -acc -acc=* -fno-openacc -noacc"))
    flags.openAcc = !flag.contains("no");
  else
    return false;
  return true;
}

static bool addPreprocessing(HostFlags &flags, StringRef flag, StringRef folder) {
  auto consume = [&](StringRef name) {
    if (!flag.consume_front(name))
      return false;
    flag.consume_front("=");
    return true;
  };
  if (consume("-D"))
    flags.macros.emplace_back(flag.split('=').first,
                              flag.contains('=') ? flag.split('=').second : "1");
  else if (consume("-U"))
    flags.macros.emplace_back(flag, std::nullopt);
  else if (consume("-I") || consume("-isystem") || consume("-iquote") || consume("-idirafter") ||
           consume("-J") || consume("-module-dir") || consume("-module="))
    flags.includeDirs.push_back(makeAbsolute(flag, folder));
  else
    return false;
  return true;
}

Error HostFlags::add(ArrayRef<std::string> given, StringRef folder) {
  BumpPtrAllocator allocator;
  SmallVector<const char *> words;
  for (const std::string &word : given)
    words.push_back(word.c_str());
  if (Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                        .setCurrentDir(folder)
                        .expandResponseFiles(words))
    return error;

  for (size_t next = 0; next < words.size();) {
    std::string flag = words[next++], spelled = flag;
    bool needsValue = matches(flag, kWithValue);
    if (needsValue && next == words.size())
      return createStringError("the host's flag " + flag + " lacks its value");
    if (needsValue ||
        (matches(flag, kWithOptionalValue) && next < words.size() && *words[next] != '-')) {
      spelled += std::string(" ") + words[next];
      flag += std::string("=") + words[next++];
    }
    // -DD is a macro to all but Intel's compilers.
    bool isMacro = flag == "-DD" && (!compiler || compiler->vendor != Vendor::Intel);
    if ((!isMacro && addForm(*this, flag)) || addKinds(*this, flag) || addDirectives(*this, flag) ||
        addPreprocessing(*this, flag, folder))
      continue;
    if (matches(flag, "-freal-* -finteger-4-* -fdefault-real-1* -r16 -i2 -real-size=* "
                      "-double-size=* -integer-size=*"))
      return createStringError("the host's flag " + spelled +
                               " changes kinds in a way that Flang cannot follow; only default "
                               "reals and integers of 4 or 8 bytes are supported");
    if (matches(flag, "-fno-automatic -save -noauto -Msave -finit-local-zero -finit-real=zero "
                      "-finit-integer=0 -zero -init=zero*"))
      warnings.push_back(
          "the host's flag " + spelled +
          " is not followed: a local variable without SAVE starts each call undefined");
    else if (matches(flag, "-include=* -fmodule-private -fpconstant -f77rtl -onetrip -Monetrip "
                           "-fno-sign-zero") ||
             !onlyTunes(flag))
      warnings.push_back(
          "the host's flag " + spelled +
          " is unknown and ignored; if it changes what the source means, results may differ");
  }
  return Error::success();
}

HostFlags HostFlags::afterScanning() const {
  HostFlags flags = *this;
  flags.isFixedForm = false;
  flags.backslashEscapes = true;
  return flags;
}

std::vector<std::string> HostFlags::spellMeaning(Vendor vendor) const {
  bool likeGnu = vendor == Vendor::Gnu || vendor == Vendor::Flang;
  std::vector<std::string> flags;
  if (real8)
    flags.emplace_back(likeGnu ? "-fdefault-real-8" : "-r8");
  if (real8 && keepsDouble8 && likeGnu)
    flags.emplace_back("-fdefault-double-8");
  if (integer8)
    flags.emplace_back(likeGnu ? "-fdefault-integer-8" : "-i8");
  if (backslashEscapes && likeGnu)
    flags.emplace_back("-fbackslash");
  return flags;
}

std::vector<std::string> HostFlags::spell(Vendor vendor) const {
  std::vector<std::string> flags = spellMeaning(vendor);
  auto add = [&](const std::string &gnu, const std::string &intel, const std::string &nvidia) {
    flags.push_back(vendor == Vendor::Intel ? intel : vendor == Vendor::Nvidia ? nvidia : gnu);
  };
  add("-cpp", "-fpp", "-Mpreprocess");
  if (isFixedForm)
    *isFixedForm ? add("-ffixed-form", "-fixed", "-Mfixed") : add("-ffree-form", "-free", "-Mfree");
  if (fixedColumns.value_or(72) != 72)
    add("-ffixed-line-length-" + (fixedColumns == kNoLimit ? "none" : utostr(*fixedColumns)),
        fixedColumns == 80U ? "-80" : "-132", "-Mextend");
  // Flang has no limit, so neither has a source that it has read.
  if (compiler && vendor == Vendor::Gnu)
    flags.emplace_back("-ffree-line-length-none");
  if (debugLinesAreCode)
    add("-fd-lines-as-code", "-d-lines", "-Mdlines");
  if (openMp)
    add("-fopenmp", "-qopenmp", "-mp");
  if (openAcc)
    flags.emplace_back("-D_OPENACC=201711");
  for (const auto &[name, text] : macros)
    flags.push_back(text ? "-D" + name + "=" + *text : "-U" + name);
  for (const std::string &folder : includeDirs)
    flags.push_back("-I" + folder);
  return flags;
}
