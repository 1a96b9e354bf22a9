#pragma once

/// The parameters of an sdc run's document by which the operator finds witnesses on other nodes.
namespace burnin::sdc {

/// A digest of the devices, the software and the kernels that ran. A node that passes has done all of those
/// rightly.
inline constexpr const char* kPlatformParameter = "platform";
/// The device that gave a wrong result, if only the lack of a witness kept it from failing.
inline constexpr const char* kUnwitnessedParameter = "unwitnessed";

/// The iteration of that result, from 0. A node that ended before it is no witness.
inline constexpr const char* kIterationParameter = "unwitnessedIteration";
/// A device whose wrong results were set aside, since their library is known to be faulty.
inline constexpr const char* kSetAsideParameter = "setAside";

}  // namespace burnin::sdc
