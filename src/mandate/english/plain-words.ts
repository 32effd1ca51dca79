// Everyday words that can hold no condition, time, quantity, denial or dislike. A clause may pass over a few, and a note quotes them.
const PLAIN = new Set(
  `
  ability achieve act action activity actual actually address adequate admin administer adopt affair afford affordable
  agenda allot along already also always amazing ample angle answer anticipate anybody's anyhow anyway appear appetite
  application appoint appreciate approach appropriate area arrange arrive aspect assign assist assume attach attempt
  attitude authority avail aware awesome background base basic basically basis beautiful become began begin beginner
  begun behalf behave behind belief believe belong benefit bet better bit blanket blessing boat book boring boss bound
  boundary box breathing brief bright bring brought bucket budgeted build built busy capable capacity care careful
  carefully category cause caution cautious cautiously caveat central channel charge cheerful chip choice choose chore
  chose chosen clean clear clever come comfort comfortably comfy commit commitment common compensation comply concept
  concern conduct confidence confident connect connection conservative conservatively consideration consistent
  constitute consumption context convenience convenient cool core cough course cover coverage cozy create crew curious
  custom customary deal decent declare dedicate deem define deliberate deliberately design desire detail determine
  devote diligent direct directly discipline disciplined discretion dish dispense distinct distribute dole dominate
  drive duty eager earmark easily easy economical effect effective efficient effort elect element employ enable
  encourage engage enjoy enough entire entitle entitlement entrust envision establish even everyone's example
  excellent exist expect expectation expend experience experimental explicit explore express extent facilitate fact
  fairly faith fancy fantastic far fashion favor favour feature feed feel feeling feet felt field figure final finance
  find firm firmly fit fixed flat flexibility flexible flexibly flow focus folk follow form formal forth forward found
  foundation frame frank free freedom fresh friendly front frugal frugally fulfil fulfill fun function furnish game
  gather gave general generous gentle gently gist glad gladly goal gotten govern gradual grand great grew ground group
  growth guard guardrail guide guideline gut habit had hand handle handy happen happily happy having he's healthy
  heart held help helpful here hereby honest honestly honor honour hope how however humble idea ideal identify imagine
  implement importance important indicate informal initial initiative insist instance instruction intend intent
  intention interest interesting introduce investor issue it'd job join journey judgement judgment keen kept key kick
  kind kindly knew know largely latitude launch lay lean learn learning leash leeway lesson liberty life lifestyle
  light lights like line logic lone long-standing lovely made main maintain manage management manner matter mean
  meaning meant mere merely method mind mindful mission mix mode moderate modest modestly motto much name natural
  naturally nature neat neatly need nest newbie nice nicely normal novice nutshell objective obligation obtain obvious
  offer okay ongoing operate operation opinion ordinary organise organize outright overall overview owner pace package
  part participate passive path patiently pattern peace pencil pending perfect perform personal personally philosophy
  pick picture pie piece pile pitch place plain plainly plan play pleasant pleasure plenty pocket point pony position
  possible power practical practice precaution predictable prefer preference prepare pretty principle priority
  privilege procedure proceed process program promise promptly proper properly propose protection protocol provide
  provision prudent prudently purely purpose purse pursue push quick quickly quite rail rather reach read ready real
  realistic reason reasonable reasonably recently recommend reflect regard regular relationship release reliably rely
  remember reminder replace represent resource respect responsible robot role room rope route routine rule run safe
  safeguard safely safety sake sane scale schedule scope secure seed seek seem selection sense sensible sensibly separate
  serious serve service set setting shape she's sheet shop short-list shortlist side simple simplicity simply
  situation smart smooth sole solid solitary solution something somewhere sort sound source space spare sparingly
  spendable spirit squeeze stance standard standpoint start starter state statement status steady step stick stomach
  story straight straightforward strategy stream stretch strict strictly string strong structure stuff style subject
  substance such suffice sufficient suggest suggestion suit suitable sum super supply support suppose sure sustain
  sweet swing system tab table tackle tactic take taken tally tap task taste tend terms terrific test thank that'd
  theme theory there they'd they've thing think thinking thorough thought thrifty tidy tight toe tolerance took tool
  topic touch treat trick trust try tune turn type ultimate underlying understand understanding undertake usable usage
  use usual utilise utility utilize venture version very walk want warm was water way we'd wealth welcome well went
  were wet whatever where who's whom whose why wiggle willing wisdom wise wisely wish wonder wonderful work workflow
  worth yes you'd you've
  `.split(/\s+/),
);

/** Whether a word, or the word that it is a form of, is a plain one. */
export function isPlainWord(word: string): boolean {
  const stem = word.replace(/(?:ing|e?d|e?s|'s)$/, "");
  return [word, stem, `${stem}e`, stem.replace(/(.)\1$/, "$1"), stem.replace(/i$/, "y")].some(
    (form) => form.length > 2 && PLAIN.has(form),
  );
}
