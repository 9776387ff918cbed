#include "frontend/sources/StandardNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

static constexpr StringLiteral kLateIntrinsics =
    "acosh asinh atanh bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn erf erfc "
    "erfc_scaled findloc gamma hypot isnan log_gamma norm2";

static constexpr StringLiteral kOtherIntrinsics =
    "abs achar acos adjustl adjustr aimag aint all allocated anint any asin associated atan atan2 "
    "bge bgt bit_size ble blt btest ceiling char cmplx command_argument_count conjg cos cosh count "
    "cpu_time cshift date_and_time dble digits dim dot_product dprod dshiftl dshiftr eoshift "
    "epsilon "
    "execute_command_line exp exponent extends_type_of floor fraction get_command "
    "get_command_argument get_environment_variable huge iachar iall iand iany ibclr ibits ibset "
    "ichar "
    "ieor index int ior iparity is_contiguous is_iostat_end is_iostat_eor ishft ishftc kind lbound "
    "leadz len len_trim lge lgt lle llt log log10 logical maskl maskr matmul max maxexponent "
    "maxloc "
    "maxval merge merge_bits min minexponent minloc minval mod modulo move_alloc mvbits nearest "
    "new_line nint not null out_of_range pack parity popcnt poppar precision present product radix "
    "random_init random_number random_seed range rank real reduce repeat reshape rrspacing "
    "same_type_as scale scan selected_char_kind selected_int_kind selected_real_kind set_exponent "
    "shape shifta shiftl shiftr sign sin sinh size spacing spread sqrt storage_size sum "
    "system_clock "
    "tan tanh tiny trailz transfer transpose trim ubound unpack verify "
    // The specific names of FORTRAN 77, and common extensions.
    "alog alog10 amax0 amax1 amin0 amin1 amod cabs ccos cexp clog csin csqrt dabs dacos dasin "
    "datan "
    "datan2 dcos dcosh ddim dexp dint dlog dlog10 dmax1 dmin1 dmod dnint dsign dsin dsinh dsqrt "
    "dtan "
    "dtanh float iabs idim idint idnint ifix isign max0 max1 min0 min1 sngl "
    "abort dcmplx dconjg derf derfc dfloat dimag dreal exit flush cosd sind tand";

static constexpr StringLiteral kEnvironment =
    "atomic_ character_ compiler_ error_unit file_storage_size input_unit int8 int16 int32 int64 "
    "integer_kinds iostat_ logical_kinds numeric_storage_size output_unit real32 real64 real128 "
    "real_kinds stat_";

bool graupel::frontend::isLateIntrinsic(StringRef name) {
  return is_contained(split(kLateIntrinsics, ' '), name);
}

bool graupel::frontend::isIntrinsicProcedure(StringRef name) {
  static const StringSet<> kNames = [] {
    StringSet<> names;
    names.insert_range(split(kLateIntrinsics, ' '));
    names.insert_range(split(kOtherIntrinsics, ' '));
    return names;
  }();
  return kNames.contains(name);
}

bool graupel::frontend::isIntrinsicModule(StringRef module) {
  return is_contained({"iso_c_binding", "iso_fortran_env", "ieee_arithmetic", "ieee_exceptions",
                       "ieee_features", "omp_lib", "omp_lib_kinds"},
                      module);
}

bool graupel::frontend::mayProvide(StringRef module, StringRef name) {
  static constexpr std::pair<StringLiteral, StringLiteral> kPrefixes[] = {
      {"iso_c_binding", "c_"},
      {"iso_fortran_env", kEnvironment},
      {"ieee_arithmetic ieee_exceptions ieee_features", "ieee_"},
      {"omp_lib omp_lib_kinds", "omp_ openmp_"},
      {"openacc", "acc_ openacc_"},
      {"mpi mpi_f08 mpif.h", "mpi_ pmpi_ mpix_ ompi_"},
      {"netcdf netcdf.inc pnetcdf", "nf_ nf90"},
      {"hdf5", "h5 hid_t hsize_t hssize_t haddr_t size_t"}};
  for (auto [modules, prefixes] : kPrefixes)
    if (is_contained(split(modules, ' '), module))
      return any_of(split(prefixes, ' '),
                    [&](StringRef prefix) { return name.starts_with(prefix); });
  return true;
}
