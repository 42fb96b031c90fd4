// Fitting a transcript into a model's context window.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "manifest/model_settings.hpp"
#include "model/client/history.hpp"
#include "model/client/probe.hpp"
#include "model/session.hpp"

namespace mortise::model {

/// Until the server has counted some.
inline constexpr std::size_t usual_bytes_per_token = 4;

/// The tokens in a text, judged by its kinds of character. It errs high, since digits, punctuation
/// and other scripts take far more tokens for their size than English does.
std::size_t cautiousTokenCount(std::string_view text);

/// At the rate of the server's last count.
double bytesPerToken(const Adaptations& adaptations);

/// The size of the longest prompt that is likely to fit, if any limit is known.
std::optional<std::size_t> windowBytes(const manifest::ModelSettings& settings,
                                       const Capabilities& server, const Adaptations& adaptations,
                                       double bytes_per_token);

/// Trims further, in the order of least loss, until `excess` bytes are saved or only the task and
/// the latest step are left.
Trim trimOldSteps(const History& history, Trim trim, std::size_t excess);

/// The last resort: cuts the results of the latest step, as little as will save `excess` bytes.
/// Gives nothing if that cannot be done.
std::optional<Trim> squeezeLatestStep(const History& history, Trim trim, std::size_t excess);

}  // namespace mortise::model
