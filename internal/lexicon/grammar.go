package lexicon

// Traits that follow from a word's form.
var (
	Inflected   = trait("") // the -s form
	Proper      = trait("") // capitalised, as a product's name is
	opensPhrase = trait("")
)

// Words that shape a sentence.
var (
	Conjunction = trait(conjunctions)
	Preposition = trait(`to from in into for by with on of at as about`)
	Article     = trait(`a an the`)
	Pronoun     = trait(`it them each`)
	Relative    = trait(`who whose which that where`)
	// Ends a name without being its subject; "v" is what is left of "V2".
	Padding = trait(`tool v bulk batch many multi`)
	// What may come before the main verb of a description.
	Filler = trait(`this the a an tool function endpoint method command use used it to you can will allows allow lets let
		helps enables that which is for when want need please also always only permanently immediately automatically
		recursively quickly safely directly optionally completely irreversibly bulk batch efficiently
		attempts attempt try tries user users re all current detailed`)
	// What follows is a means, a condition or a denial, not what the tool does.
	Aside = trait(`using via requires require required requiring needs must without not never no nor cannot don't doesn't
		if unless when before after use used excluding except instead how whether`)

	// These have no -s form.
	uninflected = Conjunction | Preposition | Article | Pronoun | Relative | Padding | Filler | Aside
)

const conjunctions = `and or then`

// Words that mark one construction.
var (
	Joining     = NewSet(conjunctions)
	Indefinite  = NewSet(`a`)
	Arbitrary   = NewSet(`a any`)
	Origin      = NewSet(`from`)
	Toward      = NewSet(`to into`)
	Infinitive  = NewSet(`to`)
	Conditional = NewSet(`if`)
	Future      = NewSet(`will`)
	Caller      = NewSet(`you`)
	Tool        = NewSet(`tool`)
	Purpose     = NewSet(`for`)
	// PluralVerb follows a plural subject, so the word before it is a noun: "Updates are slow".
	PluralVerb = NewSet(`are were remain stay require need can cannot may must`)
)

// The words with which a description says what a result holds.
var (
	ResultNoun = NewSet(`response responses result results output payload returned also it this tool endpoint will each the object record entry item`)
	Gives      = NewSet(`returns return includes include contains contain exposes reveals`)
	Given      = NewSet(`returned included exposed revealed shown displayed`)
	Auxiliary  = NewSet(`is are will be may can also always field fields property value values`)
	Additive   = NewSet(`also`)
	Including  = NewSet(`including`)
	// PartOfResult holds the prepositions that lead to more of the result, unlike "for" and "by".
	PartOfResult = NewSet(`of as with`)
	// Incidental holds the pairs that do not, and Examples the pair that goes on as before.
	Incidental = NewSet(`associated_with`)
	Examples   = NewSet(`such_as`)
	// Creation is the moment when a secret is made, and shown once.
	Creation = NewSet(`once creation created creating`)
	// GivingStems spare splitting most text. They leave out a first letter, which may have either case.
	GivingStems = NewSet(`eturn nclude ontain xpose eveal shown displayed`)
)

const trueWords, falseWords = `true yes on 1`, `false no off 0`

// The spellings of a switch. The lax ones are those that some server takes.
var (
	True     = NewSet(trueWords)
	False    = NewSet(falseWords)
	LaxTrue  = NewSet(trueWords + ` t y`)
	LaxFalse = NewSet(falseWords + ` f n null none`)
)
