"""Every exercise's answer, its test inputs, and the mistakes that it knows how to name."""

import numpy as np

from vclab.support.types import Array
from vclab.teaching.exercises.checking import DISCUSSIONS, exercise

# Lesson 01


@exercise(
    lambda r: (r.normal(size=48), 8, 4),
    {
        "The last whole frame is missing: `range` stops one short of its end.": (
            lambda x, length, hop: cut_frames(x, length, hop)[:-1]
        ),
        "Your frames do not overlap. Step by `hop`, not by `length`.": (
            lambda x, length, hop: cut_frames(x, length, length)
        ),
    },
)
def cut_frames(samples: Array, length: int, hop: int) -> Array:
    starts = range(0, len(samples) - length + 1, hop)
    return np.array([samples[start : start + length] for start in starts])


@exercise(
    lambda r: (r.uniform(80, 300, 9) * (np.arange(9) % 3 > 0), r.uniform(-9, 9)),
    {
        "Pitch is heard by ratio. Multiply: adding also gives unvoiced frames a pitch.": np.add,
        "An octave, a factor of 2, has 12 semitones.": lambda f0, steps: f0 * 2**steps,
    },
)
def transpose(f0: Array, semitones: float) -> Array:
    return f0 * 2 ** (semitones / 12)


@exercise(
    lambda r: (*r.normal(size=(2, 6, 25)),),
    {
        "You have kept c0, so a change of loudness counts as distortion.": (
            lambda a, b: mean_distortion(*np.pad([a, b], ((0, 0), (0, 0), (1, 0))))
        ),
        "The 2 under the square root is missing.": lambda a, b: mean_distortion(a, b) / np.sqrt(2),
        "Take the root in each frame first, and the mean afterwards.": (
            lambda a, b: 10 / np.log(10) * np.sqrt(2 * ((a - b)[:, 1:] ** 2).sum(axis=1).mean())
        ),
    },
)
def mean_distortion(first: Array, second: Array) -> float:
    squares = ((first[:, 1:] - second[:, 1:]) ** 2).sum(axis=1)
    return np.mean(10 / np.log(10) * np.sqrt(2 * squares))


DISCUSSIONS["two windows"] = """
Harmonics 100 Hz apart need a Hann window of about 30 ms or more, three periods, before they come
apart. A burst of 5 ms needs a window not much longer than itself. No single window does both.
WORLD's way out is to let the window follow the pitch: always three periods, however long those
are.
"""

# Lesson 02


@exercise(
    lambda r: (*r.uniform(0.1, 2, (2, 4, 6)),),
    {
        "The frames and the model have changed places. This cost is not symmetric.": (
            lambda x, model: divergence(model, x)
        ),
        "The last two terms, model − frames, are missing.": lambda x, m: (x * np.log(x / m)).sum(),
    },
)
def divergence(frames: Array, model: Array) -> float:
    return (frames * np.log(frames / model) - frames + model).sum()


@exercise(
    lambda r: (r.random((4, 6)), r.random((3, 6)), r.random((4, 3))),
    {
        "The result is not normalised: divide by the sum of each exemplar.": (
            lambda x, w, h: h * (x / (h @ w) @ w.T)
        ),
        "That is the factor alone. The update multiplies the old activity by it.": (
            lambda x, w, h: one_update(x, w, h) / h
        ),
        "The ratio is upside down. It is frames over model.": (
            lambda x, w, h: h * ((h @ w) / x @ w.T) / w.sum(axis=1)
        ),
    },
)
def one_update(frames: Array, dictionary: Array, activity: Array) -> Array:
    ratio = frames / (activity @ dictionary)
    return activity * (ratio @ dictionary.T) / dictionary.sum(axis=1)


@exercise(
    lambda r: (r.random((4, 6)), r.random((3, 6)), r.random((4, 3))),
    {
        "That is the update for the KL cost. This gradient has no ratio in it.": one_update,
        "The two parts of the gradient have changed places.": (
            lambda x, w, h: h * (h @ w @ w.T) / (x @ w.T)
        ),
    },
)
def euclidean_update(frames: Array, dictionary: Array, activity: Array) -> Array:
    return activity * (frames @ dictionary.T) / (activity @ dictionary @ dictionary.T)


DISCUSSIONS["starting at zero"] = """
Zero times anything is zero, so an activity that starts at zero stays there, however useful its
exemplar is. That is why the solver starts from ones. It works the other way too: an activity that
should be zero only shrinks by a factor at each step, and never gets there. Lesson 05 builds a
solver that can both drop an exemplar outright and bring it back.
"""

# Lesson 03


@exercise(
    lambda r: (r.random((4, 6)),),
    {
        "You have normalised the columns. Each row is one exemplar.": lambda x: x / x.sum(axis=0),
        "That gives rows of length one. The KL cost wants rows that sum to one.": (
            lambda x: x / np.linalg.norm(x, axis=1, keepdims=True)
        ),
        "The whole table sums to one, but each row should.": lambda x: x / x.sum(),
    },
)
def as_exemplars(spectra: Array) -> Array:
    return spectra / spectra.sum(axis=1, keepdims=True)


@exercise(
    lambda r: (r.random((4, 3)), r.random((3, 6)), r.random((4, 5))),
    {
        "The loudness is not restored: every frame comes out at the same level.": (
            lambda h, target, x: h @ target
        ),
        "You have renormalised the activities. That fills pauses with sound.": (
            lambda h, target, x: swap_dictionary(as_exemplars(h), target, x)
        ),
    },
)
def swap_dictionary(activity: Array, target_dictionary: Array, input_spectra: Array) -> Array:
    return (activity @ target_dictionary) * input_spectra.sum(axis=1, keepdims=True)


@exercise(
    lambda r: (r.random((5, 7)) + 2 * (1 - np.eye(5, 7)),),
    {"That is the cost of the diagonal alone. A path may also go across or down.": np.trace},
)
def cheapest_path_cost(distances: Array) -> float:
    total = np.full(np.add(distances.shape, 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(distances.shape):
        total[i + 1, j + 1] = distances[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[-1, -1]


DISCUSSIONS["a missing sound"] = """
The solver still explains the frame, with whichever exemplars come closest, such as a mix of "s"
and "f" for a missing "sh". Their twins are the target's "s" and "f", so the output is in the
right voice but has a blurred or wrong sound. You can spot this with no target at hand: `kl_cost`
is high in just those frames.
"""

# Lesson 04


@exercise(
    lambda r: (r.normal(size=(8, 3)), 2 * r.normal(size=(9, 3))),
    {
        "You have used one offset for all coefficients. Give each its own.": (
            lambda train, new: np.maximum(new - train.min(), 0)
        ),
        "The offset must come from the training data, or the dictionary would not match.": (
            lambda train, new: new - new.min(axis=0)
        ),
        "New data can fall below the training minimum. Clip it at zero.": (
            lambda train, new: new - train.min(axis=0)
        ),
    },
)
def make_non_negative(training: Array, new: Array) -> Array:
    return np.maximum(new - training.min(axis=0), 0)


@exercise(
    lambda r: (r.random((6, 2)),),
    {
        "The last frame has wrapped round to the front. Repeat the edge frames.": (
            lambda x: np.hstack([np.roll(x, 1, axis=0), x, np.roll(x, -1, axis=0)])
        ),
        "The order is before, now, after.": lambda x: segments(x[::-1])[::-1],
    },
)
def segments(frames: Array) -> Array:
    padded = np.vstack([frames[:1], frames, frames[-1:]])
    return np.hstack([padded[:-2], frames, padded[2:]])


@exercise(
    lambda r: (r.random((4, 6)), 90 * r.random((4, 3)), r.uniform(2, 9)),
    {
        "Normalise each stream on its own. Together, the lips' large numbers swamp the sound.": (
            lambda audio, lips, beta: as_exemplars(np.hstack([audio, beta * lips]))
        ),
        "β has cancelled out. Apply it after normalising.": lambda a, v, beta: join_streams(
            a, v, 1
        ),
        "The streams are not normalised.": lambda audio, lips, beta: np.hstack(
            [audio, beta * lips]
        ),
    },
)
def join_streams(audio: Array, lips: Array, beta: float) -> Array:
    return np.hstack([as_exemplars(audio), beta * as_exemplars(lips)])


DISCUSSIONS["what lips cannot say"] = """
"p", "b" and "m" look alike: they differ in the vocal folds and the soft palate. "t", "d", "n" and
"l" hide behind the teeth, and "k" and "g" are made too far back to see. Lips tell *where* a sound
is made, if that is near the front. Sound tells *how* it is made, and voicing and nasality survive
noise well, because they show at low frequencies where speech is strong. The two complement each
other.
"""

# Lesson 05


@exercise(
    lambda r: (r.integers(3, 9), r.integers(10, 15), r.uniform(0.1, 1)),
    {
        "The noise exemplars go free: their λ is 0.": lambda j, k, price: np.full(j + k, price),
        "The speech exemplars come first.": lambda j, k, price: penalties(j, k, price)[::-1],
        "The noise exemplars are left out.": lambda j, k, price: np.full(j, price),
    },
)
def penalties(speech_count: int, noise_count: int, sparsity: float) -> Array:
    return np.concatenate([np.full(speech_count, sparsity), np.zeros(noise_count)])


@exercise(
    lambda r: (*(r.random(shape) for shape in ((4, 6), (3, 6), (2, 6), (4, 3), (4, 2))),),
    {
        "The noise is left out of the model, just as in the printed Eq. 5.": (
            lambda x, speech, noise, h, g: x / (h @ speech)
        ),
        "The ratio is frames over model.": lambda x, speech, noise, h, g: (
            (h @ speech + g @ noise) / x
        ),
    },
)
def noisy_ratio(
    frames: Array, speech: Array, noise: Array, activity: Array, noise_activity: Array
) -> Array:
    return frames / (activity @ speech + noise_activity @ noise)


@exercise(
    lambda r: (r.normal(size=99), 3 * r.normal(size=99), r.uniform(3, 20)),
    {
        "Decibels of power become an amplitude by way of 20, not 10.": (
            lambda speech, noise, snr: noise_gain(speech, noise, 2 * snr)
        ),
        "The sign is wrong: a higher SNR means less noise.": lambda s, n, snr: noise_gain(
            s, n, -snr
        ),
    },
)
def noise_gain(speech: Array, noise: Array, snr_db: float) -> float:
    return speech.std() / noise.std() * 10 ** (-snr_db / 20)


DISCUSSIONS["a door slams"] = """
Nothing in the margins resembles the slam, so speech exemplars must explain it, and the target
says something loud. Lips help a little, as a closed mouth argues against a vowel. Two real cures
are to add exemplars of likely noises to the dictionary beforehand, or to learn a few noise bases
from the input itself with `update_dictionary` while the speech exemplars stay fixed.
"""

# Lesson 06


@exercise(
    lambda r: (r.normal(8, 1, 10), r.normal(7, 1, 10), r.integers(10, size=(200, 10))),
    {
        "The sign is wrong: the gain is audio only minus lips.": lambda a, b, d: paired_interval(
            b, a, d
        ),
        "That is the spread of single sentences. Take the mean of each draw first.": (
            lambda a, b, draws: np.percentile((a - b)[draws], [2.5, 97.5])
        ),
        "A 95% interval leaves 2.5% out on each side.": (
            lambda a, b, draws: np.percentile((a - b)[draws].mean(axis=1), [5, 95])
        ),
    },
)
def paired_interval(audio_only: Array, with_lips: Array, draws: Array) -> Array:
    means = (audio_only - with_lips)[draws].mean(axis=1)
    return np.percentile(means, [2.5, 97.5])


@exercise(
    lambda r: (*r.normal(8, 1, (2, 10, 6)),),
    {
        "You have chosen β on the test sentences, which flatters it.": lambda dev, test: test.mean(
            0
        ).min()
    },
)
def honest_score(development: Array, test: Array) -> float:
    return test[:, development.mean(axis=0).argmin()].mean()


DISCUSSIONS["a better experiment"] = """
More sentences narrow the intervals: four times as many halve them. But every sentence here comes
from one pair of speakers, so no number of them says how the method does on other faces. More
speakers would be worth more, with the speaker, not the sentence, as the unit that the bootstrap
draws.
"""

# Lesson 07


@exercise(
    lambda r: (r.random((5, 3)), r.dirichlet(np.ones(3))),
    {
        "The weights are left out.": lambda densities, weights: as_exemplars(densities),
        "The result is not normalised: each frame's shares must sum to one.": np.multiply,
        "Normalise over the components, not over the frames.": lambda d, w: (
            d * w / (d * w).sum(axis=0)
        ),
    },
)
def responsibilities(densities: Array, weights: Array) -> Array:
    joint = densities * weights
    return joint / joint.sum(axis=1, keepdims=True)


@exercise(
    lambda r: (r.normal(size=5), r.normal(size=2), np.cov(r.normal(size=(2, 5)))),
    {
        "Divide by the variance of x, the one that you know.": (
            lambda x, mean, c: mean[1] + c[0, 1] / c[1, 1] * (x - mean[0])
        ),
        "Measure x from its mean.": lambda x, mean, c: mean[1] + c[0, 1] / c[0, 0] * x,
    },
)
def conditional_mean(x: Array, mean: Array, covariance: Array) -> Array:
    return mean[1] + covariance[0, 1] / covariance[0, 0] * (x - mean[0])


@exercise(
    lambda r: (r.normal(3, 1, (9, 3)), r.uniform(2, 5, 3)),
    {
        "Stretch by the ratio of standard deviations, not of variances.": (
            lambda x, wanted: x.mean(0) + (x - x.mean(0)) * wanted / x.var(0)
        ),
        "Stretch about the mean, or the mean moves too.": lambda x, wanted: (
            x * np.sqrt(wanted / x.var(0))
        ),
    },
)
def match_variance(trajectory: Array, wanted_variance: Array) -> Array:
    mean = trajectory.mean(axis=0)
    return mean + (trajectory - mean) * np.sqrt(wanted_variance / trajectory.var(axis=0))


DISCUSSIONS["the best guess"] = """
The mean of all plausible outputs has the least squared error, and it is blurred because those
outputs have their peaks in different places. Any single one of them is sharp, but is on average
√2 times as far from the truth. MCD rewards the mean, and ears reward the sharp one. So never tune
on MCD alone: keep a measure of variance or of intelligibility beside it.
"""

# Lesson 08


@exercise(
    lambda r: (r.random((8, 3)), r.uniform(4, 6, 8), np.arange(8) % 3 > 0),
    {
        "Unvoiced frames have no pitch. Leave them out of both sums.": (
            lambda shares, log_f0, voiced: shares.T @ log_f0 / shares.sum(axis=0)
        ),
        "Divide by the voiced frames' shares only.": (
            lambda shares, log_f0, voiced: shares[voiced].T @ log_f0[voiced] / shares.sum(axis=0)
        ),
    },
)
def mixture_pitch(shares: Array, log_f0: Array, voiced: Array) -> Array:
    return shares[voiced].T @ log_f0[voiced] / shares[voiced].sum(axis=0)


@exercise(
    lambda r: (8000, int(r.choice([100, 200, 400])), 300),
    {
        "With pulses of height 1, a lower voice comes out quieter.": lambda *given: (
            pulse_train(*given) > 0
        )
    },
)
def pulse_train(rate: int, f0: int, length: int) -> Array:
    period = rate // f0
    return np.sqrt(period) * (np.arange(length) % period == 0)


DISCUSSIONS["a man and a woman"] = """
A longer vocal tract lowers every formant, so a man's vowel may lie nearest to a *different* vowel
of a woman's. The errors are systematic, and more mixtures do not mend them. Two cures: move the
source towards the target first (remove its mean, stretch its frequency axis), or do the
recognising with a model that has heard many voices. Lesson 09 takes the second.
"""

# Lesson 09


@exercise(
    lambda r: (r.normal(size=(6, 3)), r.integers(4, size=6), *r.normal(size=(2, 4, 3))),
    {
        "You have shifted the wrong way, from SD to SI.": lambda x, u, si, sd: shift_frames(
            x, u, sd, si
        ),
        "Each frame takes the shift of its own unit.": lambda x, u, si, sd: (
            x + (sd - si).mean(axis=0)
        ),
    },
)
def shift_frames(frames: Array, units: Array, si_means: Array, sd_means: Array) -> Array:
    return sd_means[units] + (frames - si_means[units])


@exercise(
    lambda r: (r.normal(size=4), r.normal(size=(30, 4)), r.lognormal(0, 2, 4)),
    {
        "That is Eq. 14 as printed, which picks the farthest mixture.": (
            lambda y, means, variances: ((y - means) ** 2 / variances).sum(axis=1).argmax()
        ),
        "The distance is not normalised by the variances.": (
            lambda y, means, variances: ((y - means) ** 2).sum(axis=1).argmin()
        ),
    },
)
def nearest_mixture(shifted: Array, means: Array, variances: Array) -> int:
    return ((shifted - means) ** 2 / variances).sum(axis=1).argmin()


DISCUSSIONS["frame by frame"] = """
Eq. 12 judges every 5 ms on its own, though a phone lasts some 80 ms. A recogniser can see further
in two ways: by charging for each change of unit and finding the best path (the Viterbi
algorithm), or by looking at the frames on both sides before it decides. Lesson 12 takes the
second way, and also stops forcing a single choice.
"""

# Lesson 10


@exercise(
    lambda r: (r.integers(4, size=6), r.integers(4, 15, 6)),
    {
        "That is the mean of the sentences' rates. Pool the words.": lambda e, w: (
            100 * np.mean(e / w)
        )
    },
)
def word_error_rate(errors: Array, words: Array) -> float:
    return 100 * errors.sum() / words.sum()


@exercise(
    lambda r: (*(r.uniform(100, 300, 12) * (np.arange(12) % n > 0) for n in (3, 4)),),
    {
        "Cents use the logarithm to base 2.": lambda a, b: pitch_error(a, b) * np.log(2),
        "That is in semitones. An octave has 1,200 cents.": lambda a, b: pitch_error(a, b) / 100,
    },
)
def pitch_error(converted: Array, target: Array) -> float:
    both = (converted > 0) & (target > 0)
    return np.sqrt(np.mean((1200 * np.log2(converted[both] / target[both])) ** 2))


DISCUSSIONS["fooling the measures"] = """
The unconverted source has almost no word errors. A constant frame has no jumps at all. Random
cepstra can have exactly the target's variance. Each measure can be won by something useless, but
no useless thing wins them all, which is why they are reported together, beside a baseline.
"""

# Lesson 11


@exercise(
    lambda r: (r.integers(1, 6, (5, 8)),),
    {
        "You have counted every answer as independent. The listener is the unit.": (
            lambda scores: scores.std(ddof=1) / np.sqrt(scores.size)
        ),
        "Estimate the spread with n − 1: pass ddof=1.": lambda s: (
            s.mean(axis=1).std() / np.sqrt(len(s))
        ),
    },
)
def standard_error(scores: Array) -> float:
    listener_means = scores.mean(axis=1)
    return listener_means.std(ddof=1) / np.sqrt(len(listener_means))


@exercise(
    lambda r: (*r.uniform(1, 5, (2, 6)),),
    {
        "That is the unpaired statistic. Subtract listener by listener first.": (
            lambda a, b: (b - a).mean() / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))
        ),
        "Estimate the spread with n − 1: pass ddof=1.": (
            lambda a, b: (b - a).mean() / (b - a).std() * np.sqrt(len(a))
        ),
        "The gain is second minus first.": lambda a, b: paired_t(b, a),
    },
)
def paired_t(first: Array, second: Array) -> float:
    gains = second - first
    return gains.mean() / (gains.std(ddof=1) / np.sqrt(len(gains)))


DISCUSSIONS["a careless listener"] = """
Decide the rule before you see any scores: for instance, leave out whoever rates the hidden anchor
above the hidden reference. That rule looks only at the two hidden clips, so it cannot favour a
system. Report how many listeners it removed. Dropping people because they dislike your system is
not screening.
"""

# Lesson 12


@exercise(
    lambda r: (
        r.normal(size=4),
        r.normal(size=(20, 4)) * r.lognormal(size=(20, 1)),
        r.normal(size=(20, 2)),
        3,
    ),
    {
        "The keys are not normalised, so long ones win whichever way they point.": (
            lambda query, keys, values, k: values[np.argsort(keys @ query)[-k:]].mean(axis=0)
        ),
        "Those are the farthest. A large cosine is near.": (
            lambda query, keys, values, k: nearest_mean(-query, keys, values, k)
        ),
    },
)
def nearest_mean(query: Array, keys: Array, values: Array, count: int) -> Array:
    cosines = keys @ query / np.linalg.norm(keys, axis=1)
    return values[np.argsort(cosines)[-count:]].mean(axis=0)


@exercise(
    lambda r: (r.dirichlet(np.ones(3)), r.uniform(0.1, 9, (3, 6))),
    {"That mixes the magnitudes, so one loud twin fills every valley.": np.matmul},
)
def mix_in_log(weights: Array, magnitudes: Array) -> Array:
    return np.exp(weights @ np.log(magnitudes))


DISCUSSIONS["what is left"] = """
Timing, accent and the shape of the intonation all pass through unchanged, and listeners use each
of them to know a speaker. Changing them means letting the output have another length than the
input, which no frame-to-frame system can do. Sequence-to-sequence models can, and pay for it by
sometimes skipping or repeating words.
"""
